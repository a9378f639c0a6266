import pytest

from tests.support.players import ok

pytestmark = [pytest.mark.slow, pytest.mark.local_programs]


async def test_a_replaced_token_stays_dead_when_the_next_start_has_none(up, up_api):
    async def search(token):
        return await up_api.http.get(
            "/v1/audit/games", headers={"Authorization": f"Bearer {token}"}
        )

    old, new = up.settings["TENK_OPERATOR_TOKEN"], "a-token-that-replaces-it"
    ok(await search(old))
    for variables in ({"TENK_OPERATOR_TOKEN": new}, {}):
        await up.stop()
        await up.start(**variables)
        assert (await search(old)).status_code == 401
        ok(await search(new))
