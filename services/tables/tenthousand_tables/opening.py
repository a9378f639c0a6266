"""Open a table: choose its code and its seed, and seat it."""

import secrets

from tenthousand.bus.messages import OpenBriefing, OpenLobby
from tenthousand.game.days import reveal_ms
from tenthousand.game.draft import Outcome
from tenthousand.game.identifiers import CODE_ALPHABET, CODE_LENGTH
from tenthousand.game.opening import Setting, open_briefing, open_lobby
from tenthousand.refusal import Refusal, unavailable
from tenthousand.rules.dice import SEED_BYTES


def setting_of(request: OpenLobby | OpenBriefing) -> Setting:
    return request.lineup.setting if isinstance(request, OpenBriefing) else request.setting


def open_table(
    request: OpenLobby | OpenBriefing, day_seed: bytes | None, now_ms: int
) -> tuple[bytes, Outcome]:
    """The new table's seed, and its first events."""
    seed = _choose_seed(setting_of(request), day_seed, now_ms)
    # A code that is in use fails the commit. The sender then asks again, and gets another code.
    code = "".join(secrets.choice(CODE_ALPHABET) for _ in range(CODE_LENGTH))
    if isinstance(request, OpenBriefing):
        return seed, open_briefing(
            request.table, request.lineup, code=code, now_ms=now_ms, seed=seed
        )
    return seed, open_lobby(
        request.table,
        request.setting,
        host=request.host,
        bots=request.bots,
        code=code,
        now_ms=now_ms,
        seed=seed,
    )


def _choose_seed(setting: Setting, day_seed: bytes | None, now_ms: int) -> bytes:
    if setting.day is None:
        return secrets.token_bytes(SEED_BYTES)
    # The gateway has checked this by its own clock. It is checked again by the owner's, because a
    # practice game gives its seed away.
    revealed = now_ms >= reveal_ms(setting.day)
    if setting.mode == "practice" and not revealed:
        raise Refusal("sealed", "That day's dice are still secret.")
    if setting.mode == "daily" and revealed:
        raise Refusal("wrong_phase", "That day's game is over.")
    if day_seed is None:
        raise unavailable()
    return day_seed
