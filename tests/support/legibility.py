"""Find text that cannot be read, and controls that cannot be reached, in every window size.

    assert await illegible(device.page, "lobby") == []

The page is resized where it is, so a test reaches each screen only once. Only a player's name may
be shortened: it is in a `.player-name` element, which ends it with an ellipsis. With
TENK_SCREENSHOTS set to a folder, a picture of each screen in each condition is kept there.
"""

import os
from collections import defaultdict
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

_FIND_FAULTS = Path(__file__).with_suffix(".js").read_text()
_DEFAULT_FONT_PX = 16
_IS_RESIZED = """([width, height, fontPx]) => {
  for (const animation of document.getAnimations()) {
    if (animation.effect.getComputedTiming().endTime < Infinity) animation.finish();
  }
  const { fontSize } = getComputedStyle(document.documentElement);
  const isSized = matchMedia(`(width: ${width}px) and (height: ${height}px)`).matches;
  return isSized && fontSize === `${fontPx}px`;
}"""
_HEIGHT_OUT_OF_VIEW = """() => {
  const scroller = document.querySelector(":modal") ?? document.documentElement;
  return scroller.scrollHeight - scroller.clientHeight;
}"""


class Condition(NamedTuple):
    width: int
    height: int
    text_percent: int = 100

    def __str__(self):
        return f"{self.width}x{self.height}@{self.text_percent}"


WINDOWS = ((360, 640), (320, 454), (640, 360), (1280, 720))
CONDITIONS = tuple(Condition(*size, percent) for percent in (100, 150, 200) for size in WINDOWS)


@asynccontextmanager
async def resizing(page):
    """Gives a function that puts the page in a condition. The page is restored afterwards."""
    session = await page.context.new_cdp_session(page)
    before = Condition(**page.viewport_size)

    async def resize(condition):
        # This is the browser's own font size setting. Unlike a style on the root element, it also
        # changes the `em` of media queries.
        size = _DEFAULT_FONT_PX * condition.text_percent // 100
        await session.send("Page.setFontSizes", {"fontSizes": {"standard": size, "fixed": size}})
        await page.set_viewport_size({"width": condition.width, "height": condition.height})
        await page.wait_for_function(_IS_RESIZED, arg=[*condition[:2], size], polling=10)
        # A phone zooms out from a page that is too wide, and does not quite zoom back.
        await session.send("Emulation.setPageScaleFactor", {"pageScaleFactor": 1})

    try:
        yield resize
    finally:
        await resize(before)
        await session.detach()


async def illegible(page, screen="screen", conditions=CONDITIONS):
    """Each fault on the page, or in its open dialog, with the conditions that show it."""
    faults = defaultdict(list)
    folder = os.environ.get("TENK_SCREENSHOTS")
    async with resizing(page) as resize, nullcontext() if folder else _unpainted(page):
        for condition in conditions:
            await resize(condition)
            for fault in await page.evaluate(_FIND_FAULTS):
                faults[fault].append(str(condition))
            if folder:
                await _photograph(page, resize, condition, Path(folder, f"{screen}-{condition}"))
    return [f"{screen}: {fault} at {', '.join(where)}" for fault, where in faults.items()]


@asynccontextmanager
async def _unpainted(page):
    """A transparent page has the same layout, and Chromium saves a third of its work on it."""
    await page.evaluate("document.documentElement.style.opacity = 0")
    yield
    await page.evaluate("document.documentElement.style.opacity = ''")


async def _photograph(page, resize, condition, stem):
    await page.screenshot(path=f"{stem}.png")
    # Playwright's `full_page` resets the font size setting, so the window is made taller instead.
    if hidden := await page.evaluate(_HEIGHT_OUT_OF_VIEW):
        await resize(condition._replace(height=condition.height + hidden))
        await page.screenshot(path=f"{stem}-whole.png")
