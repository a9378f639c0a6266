"""The detector that the sweep of every screen relies on, tried on small pages."""

import pytest

from tests.support.devices import PHONE
from tests.support.legibility import Condition, illegible

pytestmark = pytest.mark.slow

HEAD = """<!doctype html><meta name="viewport" content="width=device-width, initial-scale=1">
<style>
  body { margin: 0; font-family: sans-serif }
  button, select { font: inherit }
  .short { display: block; width: 5em; overflow: hidden; text-overflow: ellipsis }
  .short { white-space: nowrap }
  footer { position: fixed; inset: auto 0 0; height: 100px; background: white }
</style>"""
LONG = "Maximiliane von Hohenberg"
ARABIC = "عبد الرحمن بن محمد الهاشمي"
TALL = "<div style='height: 900px'></div>"

BROKEN = [
    ("clipped", f"<p class=short>{LONG} loses 400</p>"),
    ("clipped", f"<p class=short><bdi class=player-name>{LONG}</bdi> loses 400</p>"),
    ("clipped", f"<p style='width: 7em; height: 1.2em; overflow: hidden'>{LONG}</p>"),
    ("clipped", "<p style='margin-left: -2em'>Off the edge</p>"),
    ("clipped", f"<select style='width: 5em'><option>{LONG}</select>"),
    ("name cut at its start", f"<span class='short player-name'>{ARABIC}</span>"),
    ("too little of a name", f"<bdi class='short player-name' style='width: 1em'>{LONG}</bdi>"),
    ("spills out of its box", "<p style='width: 2em; border: solid'>Rematch</p>"),
    ("overlap", "<p>Luck</p><p style='margin-top: -2em'>Choices</p>"),
    ("broken word", "<p style='width: 1.5em; overflow-wrap: anywhere'>Straight</p>"),
    ("too small for the text setting", "<p style='font-size: 8px'>Small print</p>"),
    ("the page scrolls sideways", "<div style='width: 500px; height: 9px'></div>"),
    ("scrolls sideways", "<div style='overflow: auto'><hr style='width: 500px'></div>"),
    ("covered", f"{TALL}<p>The last line</p><footer></footer>"),
    ("covered", "ABC 346<svg style='position: absolute; left: 3em'></svg>"),
    ("out of reach", f"{TALL}<button>Roll</button><footer style='background: none'></footer>"),
    (
        "out of reach",
        f"<div style='height: 99px; overflow: hidden'>{TALL}<button>Go</button></div>",
    ),
    ("out of reach", f"<dialog style='overflow: visible'>{TALL}<button>Close</button></dialog>"),
    ("pinned over too much of the screen", "<footer style='height: 300px'></footer>"),
]
SOUND = [
    f"<bdi class='short player-name'>{LONG}</bdi><bdi class='short player-name'>{ARABIC}</bdi>",
    f"<p style='overflow-wrap: anywhere'>{'W' * 32}</p>",
    f"<p>{f'{LONG} ' * 40}</p><button>Roll</button><footer style='position: sticky'>Go</footer>",
    f"<p class=short>{LONG}</p><dialog>{TALL}<button>Close</button></dialog>",
    f"<p class=short style='clip-path: inset(50%)'>{LONG}</p>",
    "<footer></footer><footer class=message style='pointer-events: none'>Copied</footer>",
    f"<details><summary>More</summary><p class=short>{LONG}</p></details>",
]


@pytest.fixture
async def page(browser):
    return await (await browser.new_context(**PHONE)).new_page()


async def show(page, body):
    await page.set_content(HEAD + body)
    await page.evaluate("document.querySelector('dialog')?.showModal()")


async def test_each_kind_of_fault_is_found(page):
    for fault, body in BROKEN:
        await show(page, body)
        found = await illegible(page, "page", [Condition(360, 640)])
        assert any(each.startswith(f"page: {fault}") for each in found), (body, found)


async def test_sound_pages_have_no_fault(page):
    for body in SOUND:
        await show(page, body)
        assert await illegible(page, "page", [Condition(320, 454, 200)]) == [], body


async def test_a_fault_names_its_conditions_and_the_page_is_restored(page):
    await show(page, "<style>@media (max-width: 12em) { p { font-size: 16px } }</style><p>Bank")
    assert await illegible(page, "page") == [
        'page: too small for the text setting: "Bank" (p) at 360x640@200, 320x454@200'
    ]
    size = "[innerWidth, innerHeight, getComputedStyle(document.body).fontSize]"
    assert await page.evaluate(size) == [360, 640, "16px"]
