"""Firefox or WebKit, used as a player uses a phone. `Device` does the same in Chromium."""

import json
import os
from pathlib import Path

from tests.support.devices import MY_MOVE_OR_THE_END, scoring_places
from tests.support.waiting import until

_CONTROLS = "button, a, summary"
_DICE = "dice-tray:not([inert]) .die:not([hidden])"
_DOWN, _UP = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
_DRAG_STEPS = 3
_FIND = """(selector, text, nth) => [...document.querySelectorAll(selector)]
  .filter((each) => each.getClientRects().length)
  .filter((each) => each.textContent.trim().startsWith(text))[nth]"""
_WHERE_TO_TOUCH = """(target) => {
  if (!target || document.documentElement.hasAttribute("data-settling")) return null;
  target.scrollIntoView({block: "center", behavior: "instant"});
  const {x, y, width, height} = target.getBoundingClientRect();
  const centre = [Math.round(x + width / 2), Math.round(y + height / 2)];
  return target.contains(document.elementFromPoint(...centre)) && centre;
}"""


class Phone:
    def __init__(self, browser, port):
        self.browser = browser
        self._url = f"http://{browser.host}:{port}"

    async def open(self, path, **stored):
        """Load a page, with these `tenk.` items in local storage."""
        await self.browser.visit(f"{self._url}/rules")
        for key, value in stored.items():
            item = json.dumps([f"tenk.{key}", json.dumps(value)])
            await self.browser.evaluate(f"localStorage.setItem(...{item})")
        await self.browser.visit(self._url + path)

    async def wait_for(self, expression):
        try:
            return await until(lambda: self.browser.evaluate(expression))
        except AssertionError as failure:
            text = await self.browser.evaluate("document.body.innerText")
            failure.add_note(f"{expression}\n{text}\n{await self.browser.errors()}")
            raise

    async def sees(self, selector, text=""):
        await self.wait_for(f"!!{_element(selector, text)}")

    async def press(self, name):
        await self._tap(_element(_CONTROLS, name))

    async def drag(self, selector, *moves, hold=False):
        """A finger lands on the element, makes each (across, down), and lifts."""
        x, y = await self._where(_element(selector))
        await self._perform(_move_to(x, y), _DOWN)
        if hold:
            await self.sees("dice-tray[data-shaking]")
        steps = []
        for across, down in moves:
            for _ in range(_DRAG_STEPS):
                x, y = x + across // _DRAG_STEPS, y + down // _DRAG_STEPS
                steps.append(_move_to(x, y))
        await self._perform(*steps, _UP)

    async def select(self, label, value):
        """Set by script, since a menu opens outside the page, where WebDriver cannot point."""
        menu = f"{_element('label', label)}.control"
        chosen = f"Object.assign({menu}, {{value: {json.dumps(value)}}})"
        await self.browser.evaluate(f"{chosen}.dispatchEvent(new Event('change'))")

    async def next_move(self):
        return await self.wait_for(f"({MY_MOVE_OR_THE_END})()")

    async def play_to_the_end(self):
        """Keep all that scores, and bank as soon as it is allowed."""
        while "over" not in (move := await self.next_move()):
            if "warned" in move:
                await self.press("Bank anyway")
                await self.wait_for("!document.querySelector('dialog[open]')")
                continue
            for place in scoring_places(move["dice"]):
                die = _element(_DICE, nth=place)
                await self._tap(die)
                await self.wait_for(f"{die}.getAttribute('aria-pressed') === 'true'")
            is_off = f"{_element(_CONTROLS, 'Bank')}.getAttribute('aria-disabled') === 'true'"
            await self.press("Roll" if await self.browser.evaluate(is_off) else "Bank")

    async def keep_picture(self, name):
        if folder := os.environ.get("TENK_SCREENSHOTS"):
            _save(
                Path(folder),
                f"{type(self.browser).__name__}-{name}.png",
                await self.browser.screenshot(),
            )

    async def _tap(self, element):
        await self._perform(_move_to(*await self._where(element)), _DOWN, _UP)

    async def _where(self, element):
        """The element's centre, once it is uncovered and has stopped moving."""
        before, centre = None, await self.wait_for(f"({_WHERE_TO_TOUCH})({element})")
        while centre != before:
            before, centre = centre, await self.wait_for(f"({_WHERE_TO_TOUCH})({element})")
        return centre

    async def _perform(self, *actions):
        parameters = {"pointerType": self.browser.pointer}
        source = {"type": "pointer", "id": "finger", "parameters": parameters, "actions": actions}
        await self.browser.perform(source)


def _element(selector, text="", nth=0):
    """An expression for a shown element whose text starts so."""
    return f"({_FIND})(...{json.dumps([selector, text, nth])})"


def _move_to(x, y):
    return {"type": "pointerMove", "x": x, "y": y, "duration": 0}


def _save(folder, name, picture):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(picture)
