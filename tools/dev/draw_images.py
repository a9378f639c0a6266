"""Draw the browser game's icons and link previews, and have Chromium save them as PNG.

Run `PYTHONPATH=tools/dev .venv/bin/python -m draw_images`, and commit the files.
"""

import os

from playwright.sync_api import sync_playwright

from tenthousand_gateway.previews import PICTURE_HEIGHT, PICTURE_WIDTH
from tenthousand_gateway.web_files import WEB
from workbench.chromium import find_chromium

# Flat colours keep a PNG small.
GREEN, FELT, RAIL, IVORY, BRASS = "#12452f", "#19623f", "#5b3a1e", "#fffaf0", "#f2c14e"
PIPS = {1: "M0 0h0", 5: "M-5-5h0m10 0h0m-5 5h0m-5 5h0m10 0h0"}


def die(face: int, x: float, y: float, size: float, degrees: int) -> str:
    return (
        f'<g transform="translate({x} {y}) rotate({degrees}) scale({size / 20})">'
        f'<rect x="-10" y="-10" width="20" height="20" rx="4" fill="{IVORY}"/>'
        f'<path d="{PIPS[face]}" stroke="#1b211d" stroke-width="4" stroke-linecap="round"/></g>'
    )


def svg(width: int, height: int, *shapes: str) -> str:
    return f'<svg viewBox="0 0 {width} {height}">{"".join(shapes)}</svg>'


def square_icon(die_size: int) -> str:
    """The device cuts this icon to its own shape, which keeps the middle 80% as a circle."""
    return svg(
        100, 100, f'<path d="M0 0h100v100H0z" fill="{GREEN}"/>', die(5, 50, 50, die_size, -10)
    )


def preview(line: str) -> str:
    """Some chat apps show only the middle square, so everything is inside it."""
    text = 'x="600" text-anchor="middle" font-family="DejaVu Serif" font-weight="bold"'
    return svg(
        PICTURE_WIDTH,
        PICTURE_HEIGHT,
        f'<rect width="100%" height="100%" fill="{FELT}" stroke="{RAIL}" stroke-width="36"/>',
        die(1, 405, 235, 150, -14),
        die(5, 600, 195, 150, 6),
        die(1, 795, 240, 150, 19),
        f'<text {text} y="440" font-size="72" fill="{IVORY}">Ten Thousand</text>',
        f'<text {text} y="515" font-size="42" fill="{BRASS}">{line}</text>',
    )


def main() -> None:
    icon = (WEB / "icon.svg").read_text("utf-8")
    images = {
        "icon-192.png": (icon, 192, 192),
        "icon-512.png": (icon, 512, 512),
        "icon-maskable.png": (square_icon(52), 512, 512),
        "apple-touch-icon.png": (square_icon(60), 180, 180),
        "preview.png": (preview("Roll again, or bank it?"), PICTURE_WIDTH, PICTURE_HEIGHT),
        "invitation.png": (preview("Come and take a seat"), PICTURE_WIDTH, PICTURE_HEIGHT),
    }
    program, environment = find_chromium()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, env={**os.environ, **environment}
        )
        page = browser.new_page()
        for name, (drawing, width, height) in images.items():
            page.set_viewport_size({"width": width, "height": height})
            page.set_content(f"<style>body {{margin: 0}} svg {{display: block}}</style>{drawing}")
            page.screenshot(path=WEB / "images" / name, omit_background=True)


if __name__ == "__main__":
    main()
