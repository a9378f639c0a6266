"""The wait for a move against the number of tables, at a human pace."""

from figures.benchmarks import ROOT, Result, bench

TABLES = (300, 1_000, 3_000, 4_000)
THINK_MS = 3_000
SECONDS = 30
TARGET_MS = 100
PLOT = ROOT / "docs" / "latency.png"


def measure() -> str:
    runs = [bench(tables, SECONDS, "--think-ms", THINK_MS) for tables in TABLES]
    draw(runs)
    return f"The plot is in {PLOT.relative_to(ROOT)}."


def draw(runs: list[Result]) -> None:
    from matplotlib.figure import Figure  # large, so only `make figures` installs it

    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes, tables = figure.subplots(), [run["tables"] for run in runs]
    for key, label, marker in (("p99_ms", "p99", "o"), ("p50_ms", "Median", "s")):
        axes.plot(tables, [run[key] for run in runs], marker=marker, label=label)
        for run in runs:
            place = {"xytext": (0, 6), "textcoords": "offset points", "ha": "center"}
            figure_ms = f"{run[key]:,.0f}" if run[key] >= 10 else f"{run[key]:.1f}"
            axes.annotate(figure_ms, (run["tables"], run[key]), fontsize=8, **place)
    axes.axhline(TARGET_MS, color="grey", linestyle="--", label=f"{TARGET_MS} ms")
    axes.set(xlabel=f"Tables, each with a move every {THINK_MS // 1000} s", ylabel="Wait, ms")
    axes.set_yscale("log")
    axes.margins(y=0.15)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter("{x:,g}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left", ncols=3)
    figure.savefig(PLOT, dpi=110, metadata={"Software": None})
