"""What a chat app finds when it fetches a link."""

import html
import re

import pytest

from tests.support.images import png_size


async def preview_of(api, path, **headers):
    page = await api.http.get(path, headers=headers)
    assert page.status_code == 200
    tags = re.findall(r'<meta property="og:([\w:]+)" content="([^"<>]*)" />', page.text)
    return {name: html.unescape(content) for name, content in tags}


async def test_each_link_has_a_title_a_line_and_a_picture_that_need_no_database(
    api, stack, postgres_link
):
    view = await (await api.guest("Zelda")).open(preset="classic")
    await stack.restart("gateway", database_url=postgres_link.url)
    postgres_link.cut()

    invitation = f"/join/{view['code']}"
    paths = ["/", invitation, f"/table/{view['id']}", "/today", f"/replay/{view['id']}"]
    paths += ["/open", "/watch"]
    previews = {path: await preview_of(api, path) for path in paths}
    for path, preview in previews.items():
        assert "Ten Thousand" in preview["title"]
        assert preview["description"]
        assert "Zelda" not in str(preview)
        assert preview["url"] == stack.url + path
        assert preview["image"].startswith(f"{stack.url}/")
        picture = await api.http.get(preview["image"])
        assert picture.headers["content-type"] == "image/png"
        assert len(picture.content) < 50_000
        stated = int(preview["image:width"]), int(preview["image:height"])
        assert png_size(picture.content) == stated
    assert len({preview["title"] for preview in previews.values()}) == len(paths)
    assert "invited" in previews[invitation]["title"]
    assert previews[invitation]["image"] != previews["/"]["image"]


async def test_behind_a_proxy_the_picture_is_at_the_public_address(api, stack):
    proxied = {"Host": "dice.example", "X-Forwarded-Proto": "https"}
    await stack.restart("gateway", trusted_proxies="127.0.0.1")
    preview = await preview_of(api, "/", **proxied)
    assert preview["image"] == "https://dice.example/web/images/preview.png"

    await stack.restart("gateway", public_url="https://dice.example")
    assert await preview_of(api, "/", Host="gateway:10000") == preview


@pytest.mark.shared_stack
async def test_neither_the_host_header_nor_the_path_can_add_markup(api):
    for host in ('evil"><script>', "a@evil", "evil/path", "evil?", "evil" * 100):
        assert "evil" not in (await api.http.get("/", headers={"Host": host})).text
    preview = await preview_of(api, "/join/%22%3E%3Cb%3E")
    assert preview["url"].endswith("/join/%22%3E%3Cb%3E")


@pytest.mark.shared_stack
async def test_a_long_path_does_not_make_the_page_costly_to_compress(api):
    assert len((await preview_of(api, "/join/" + "ab" * 5_000))["url"]) < 200
