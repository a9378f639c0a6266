from specs.files import PROJECT, generated

for name, text in generated().items():
    (PROJECT / name).write_text(text, "utf-8")
    print(f"Wrote {name}.")
