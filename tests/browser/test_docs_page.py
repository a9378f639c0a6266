"""The reference at /docs. The npm package's files stand in for the CDN's."""

import asyncio
import json
import os
import re

import pytest
from playwright.async_api import expect

from tests.support.base_path_proxy import BASE_PATH, behind_a_proxy
from tests.support.devices import HOST, LAPTOP
from workbench.npm import PACKAGES

pytestmark = pytest.mark.slow

PACKAGE = PACKAGES / "swagger-ui-dist"
CDN = "https://cdn.jsdelivr.net/**"
NOT_LOADED = "The viewer has not loaded."


@pytest.fixture
async def proxy(idle_stack):
    async with behind_a_proxy(idle_stack, strips=True) as proxy:
        yield proxy


@pytest.fixture
def stack(idle_stack, proxy):
    return idle_stack


@pytest.fixture
async def laptop(room, api, proxy):
    """A browser in which a guest has played."""
    origin = proxy.url.replace("127.0.0.1", HOST)
    return await room.device(LAPTOP, url=origin, guest=await api.guest("Ana"))


async def open_docs(laptop, *, added=b""):
    version = json.loads((PACKAGE / "package.json").read_text("utf-8"))["version"]

    async def answer(route):
        file = PACKAGE / route.request.url.rpartition("/")[2]
        kind = "text/css" if file.suffix == ".css" else "text/javascript"
        headers = {"Content-Type": f"{kind}; charset=utf-8", "Access-Control-Allow-Origin": "*"}
        await route.fulfill(body=file.read_bytes() + added, headers=headers)

    await laptop.page.route(f"https://cdn.jsdelivr.net/npm/swagger-ui-dist@{version}/*", answer)
    await laptop.visit(f"{BASE_PATH}/docs")


async def test_a_route_can_be_looked_up_with_its_examples_and_linked_to(laptop):
    page = laptop.page
    laptop.ignore_errors("escaping deep link whitespace")  # logged for any link with an underscore
    await open_docs(laptop)
    await expect(page.get_by_role("heading", name="Ten Thousand")).to_be_visible()
    await expect(page.get_by_text(NOT_LOADED)).to_be_hidden()

    await page.get_by_text("Open a table", exact=True).click()
    await expect(page).to_have_url(re.compile("/dice/docs#/Tables/open_table$"))
    await page.reload()
    operation = page.locator(".opblock.is-open")
    await expect(operation).to_contain_text('"id": "first-table"')
    await expect(operation).to_contain_text('"code": "unavailable"')
    await expect(page.get_by_role("button", name="Try it out")).to_have_count(0)
    if folder := os.environ.get("TENK_SCREENSHOTS"):
        await page.screenshot(path=f"{folder}/docs.png")


async def test_the_viewer_can_reach_neither_a_guests_token_nor_the_api(laptop):
    laptop.ignore_errors("Content Security Policy")
    await open_docs(laptop)
    outcome = "async () => {{ try {{ await {}; }} catch (error) {{ return error.name; }} }}"
    stored, asked = "localStorage.length", "fetch('/dice/healthz', {mode: 'no-cors'})"
    assert await laptop.page.evaluate(outcome.format(stored)) == "SecurityError"
    assert await laptop.page.evaluate(outcome.format(asked)) == "TypeError"


async def test_files_that_the_cdn_has_changed_are_not_used(laptop):
    laptop.ignore_errors("'integrity' attribute", "SwaggerUIBundle is not defined")
    await open_docs(laptop, added=b"\n/* changed */")
    await laptop.sees(NOT_LOADED)
    assert await laptop.page.evaluate("typeof SwaggerUIBundle") == "undefined"
    sheets = "[...document.styleSheets].filter((sheet) => sheet.href).length"
    assert await laptop.page.evaluate(sheets) == 0


async def test_without_the_cdn_the_page_leads_to_both_documents(laptop):
    laptop.ignore_errors("ERR_FAILED", "SwaggerUIBundle is not defined")
    page, given_up = laptop.page, asyncio.Event()

    async def hang_and_fail(route):
        await given_up.wait()
        await route.abort()

    await page.route(CDN, hang_and_fail)
    await page.goto(f"{laptop.url}{BASE_PATH}/docs", wait_until="commit")
    await laptop.sees(NOT_LOADED)
    given_up.set()
    await page.wait_for_load_state()
    await laptop.sees(NOT_LOADED)
    await expect(laptop.control("asyncapi.json")).to_have_attribute("href", "/dice/asyncapi.json")
    async with page.expect_response("**/dice/openapi.json") as answer:
        await laptop.press("openapi.json")
    assert (await answer.value).ok
