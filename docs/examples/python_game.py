"""A whole game against Easy, with the Python client."""

import asyncio
import os
import secrets

from tenthousand import client as tenk


def choose(turn: tenk.TurnView) -> tenk.Command:
    if not turn.dice:
        return tenk.Roll(turn.decision)
    keep = max(turn.keeps, key=lambda keep: keep.points)
    enough = keep.can_bank and turn.at_stake + keep.points >= 300
    return (tenk.Bank if enough else tenk.Roll)(turn.decision, keep.dice)


async def main() -> None:
    async with tenk.Client(os.environ.get("TENK_URL", "http://127.0.0.1:10000")) as client:
        await client.become_guest("Ana")
        view = await client.open_table("solo", rules={"target": 2000}, bots=["easy"], bot_pace_ms=0)
        await client.send(view.id, tenk.Start())
        await client.send(view.id, tenk.Ready(entropy=secrets.token_hex(16)))
        async with tenk.TableConnection(client, view.id) as connection:
            async for news in connection.news():
                if isinstance(news, tenk.Update):
                    view = news.table
                    if view.phase in ("ended", "closed"):
                        break
                    if view.turn and view.turn.seat == 0 and not connection.waiting:
                        await connection.send(choose(view.turn))
    print(f"Table {view.id}:", ", ".join(f"{seat.name} {seat.total}" for seat in view.seats))


asyncio.run(main())
