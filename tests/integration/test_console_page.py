import re

import pytest


@pytest.mark.shared_stack
async def test_the_console_is_as_strict_as_the_game_and_adds_nothing_to_it(api):
    game = await api.http.get("/")
    assert "console" not in game.text
    for path in ("/console", "/console/"):
        page = await api.http.get(path)
        assert page.headers["content-security-policy"] == game.headers["content-security-policy"]
        assert '<meta name="robots" content="noindex' in page.text

    linked = re.findall(r'(?:href|src)="([^"]+)"', page.text)
    assert any(path.endswith("/console/main.js") for path in linked)
    assert {(await api.http.get(path)).status_code for path in linked} == {200}
