"""The gesture, the tumble and their sound."""

import pytest
from playwright.async_api import expect

from tests.support.devices import LAPTOP, NO_CLOCK, centre
from tests.support.logs import of_type

pytestmark = pytest.mark.slow

PIPS_FACING_THE_PLAYER = """() => [...document.querySelectorAll(".die:not([hidden]) .cube")].map(
  (cube) => [...cube.querySelectorAll(".face")]
    .filter((side) => new DOMMatrix(getComputedStyle(cube).transform)
      .multiply(new DOMMatrix(getComputedStyle(side).transform)).m33 > 0.9)
    .map((side) => Number(side.dataset.face))[0])"""
WATCH_FLIGHTS = """() => {
  window.flights = [];
  const animate = Element.prototype.animate;
  Element.prototype.animate = function (frames, options) {
    if (frames[0].translate) flights.push(frames[0].translate.split(" ").map(parseFloat));
    return animate.call(this, frames, options);
  };
}"""


async def test_with_motion_denied_holding_and_the_button_both_throw(room, api, throws):
    throws("1 2 2 3 4 6", "5 2 3 4 4", "1 3 4 6")
    table = await api.game(rules=NO_CLOCK)
    phone = await room.device(guest=table.guests[0], settings={})
    await phone.page.add_init_script(
        "window.DeviceMotionEvent = {requestPermission: async () => (window.answer = 'denied')}"
    )
    await phone.visit(f"/table/{table.id}")
    await phone.is_on("Your turn")
    finger = await phone.page.context.new_cdp_session(phone.page)

    async def hold_and_let_go(target):
        x, y = await centre(target)
        touch = {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]}
        await finger.send("Input.dispatchTouchEvent", touch)
        await phone.page.locator("dice-tray[data-shaking]").wait_for()
        await finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    await hold_and_let_go(phone.control("Roll"))
    assert await phone.next_move() == {"dice": [1, 2, 2, 3, 4, 6]}
    assert await phone.page.evaluate("answer") == "denied"
    await phone.choose(0)
    await hold_and_let_go(phone.page.locator(".stake"))
    await expect(phone.page.locator("dice-tray[data-shaking]")).to_have_count(0)
    assert len([frame for frame in phone.sent if frame["type"] == "roll"]) == 1, "a resting thumb"
    await hold_and_let_go(phone.control("Roll"))
    assert await phone.next_move() == {"dice": [5, 2, 3, 4, 4]}
    await phone.choose(0)
    assert await phone.roll() == [1, 3, 4, 6]
    assert len(of_type(await table.log(), "rolled")) == 3


async def test_a_swipe_scrolls_and_only_a_shake_or_a_tap_on_roll_throws(room, api, throws):
    throws("1 5 2 3 4 4", "1 2 3 4 4", "1 2 3 4")
    phone = await room.at(await api.game(rules=NO_CLOCK))
    felt, roll = phone.page.locator(".felt h1"), phone.control("Roll")
    await phone.touch_on(felt)
    await phone.roll()
    await phone.choose(0)
    for hold in (False, True):
        await phone.drag(felt, (0, 130), hold=hold)
        await phone.drag(felt, (130, 0), hold=hold)
        await phone.drag(roll, (0, -60), hold=hold)
        await phone.drag(roll, (-60, 0), hold=hold)
    await phone.drag(felt, (0, 130), (0, -130), hold=True)
    await expect(phone.page.locator("dice-tray[data-shaking]")).to_have_count(0)
    assert len([frame for frame in phone.sent if frame["type"] == "roll"]) == 1
    await phone.drag(felt, (0, 60), (0, -60), (0, 60))
    assert await phone.next_move() == {"dice": [1, 2, 3, 4, 4]}

    # On a page that scrolls, the dice must be held first. A stopped clock keeps a swipe from
    # becoming a hold on a slow machine.
    await phone.choose(0)
    await phone.page.evaluate("document.body.style.paddingBottom = '500px'")
    await phone.drag(felt, (0, 60), (0, -90), (0, 60), hold=True)
    assert await phone.next_move() == {"dice": [1, 2, 3, 4]}
    assert await phone.page.evaluate("scrollY") == 0
    await phone.choose(0)
    await phone.stop_clock()
    await phone.drag(phone.page.locator(".stake"), (0, -130))
    await expect(phone.page.locator(".bar")).not_to_be_in_viewport()
    assert len([frame for frame in phone.sent if frame["type"] == "roll"]) == 3


async def test_dice_fly_as_thrown_land_on_the_servers_faces_and_tell_it_nothing(room, api, throws):
    throws("1 2 3 4 5 6")
    laptop = await room.at(await api.game(rules=NO_CLOCK), kind=LAPTOP, settings={})
    await laptop.page.evaluate(WATCH_FLIGHTS)
    x, y = await centre(laptop.page.locator("dice-tray"))
    await laptop.page.mouse.move(x, y)
    await laptop.page.mouse.down()
    for across in (-80, 80, -80, 200):
        await laptop.page.mouse.move(x + across, y, steps=4)
    await laptop.page.mouse.up()
    await laptop.sees("Tap the dice")

    flights = await laptop.page.evaluate("flights")
    assert len(flights) == 6
    assert all(-across > abs(down) for across, down in flights), "they come from the left"
    assert await laptop.page.evaluate(PIPS_FACING_THE_PLAYER) == [1, 2, 3, 4, 5, 6]
    (roll,) = [frame for frame in laptop.sent if frame["type"] == "roll"]
    assert roll.keys() == {"type", "id", "decision", "keep"}


async def test_shaking_the_phone_throws_and_escape_puts_the_dice_down(room, api, throws):
    device = await room.at(await api.game(rules=NO_CLOCK), kind=LAPTOP)
    await device.roll()
    await device.choose(0)
    mouse, rolls = device.page.mouse, lambda: [f for f in device.sent if f["type"] == "roll"]
    await device.control("Roll").hover()
    await mouse.down()
    await device.page.keyboard.press("Escape")
    await mouse.up()
    await expect(device.page.locator("dice-tray[data-shaking]")).to_have_count(0)
    assert len(rolls()) == 1

    await device.page.locator(".stake").hover()
    await mouse.down()
    for x in (20, -20, 20, -20):
        jolt = "(x) => dispatchEvent(Object.assign(new Event('devicemotion'), {acceleration: {x}}))"
        await device.page.evaluate(jolt, x)
    await mouse.up()
    await expect(device.dice).to_have_count(5)


async def test_reduced_motion_stills_the_dice(room, api, throws):
    table = await api.game(rules=NO_CLOCK)
    phone = await room.at(table, settings={}, reduced_motion="reduce")
    await phone.page.evaluate(WATCH_FLIGHTS)
    await phone.roll()
    assert await phone.page.evaluate("[flights.length, document.getAnimations().length]") == [0, 0]


@pytest.mark.parametrize("on", [True, False], ids=["on", "off"])
async def test_sound_and_vibration_follow_their_settings(room, api, throws, on):
    settings = {"sound": on, "vibration": on}
    phone = await room.at(await api.game(rules=NO_CLOCK), settings=settings)
    await phone.page.evaluate("""() => {
      window.made = new Set();
      navigator.vibrate = () => made.add("vibration");
      window.AudioContext = class extends AudioContext { heard = made.add("sound"); };
    }""")
    await phone.roll()
    assert await phone.page.evaluate("[...made].sort()") == (["sound", "vibration"] if on else [])
