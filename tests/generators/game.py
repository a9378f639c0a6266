"""Play a game with the client that openapi-python-client generates. The argument is the URL."""

import json
import sys
from typing import TypeVar

from ten_thousand_client import AuthenticatedClient, Client
from ten_thousand_client import models as m
from ten_thousand_client.api.guests import create_guest
from ten_thousand_client.api.tables import open_table, qr_code, read_log, send_command, view_table

T = TypeVar("T")


def accepted(answer: T | m.ProblemDocument | None) -> T:
    assert answer is not None
    assert not isinstance(answer, m.ProblemDocument), answer.detail
    return answer


def refused(answer: object) -> tuple[int, str]:
    assert isinstance(answer, m.ProblemDocument), answer
    return answer.status, answer.code


def move(turn: m.TurnView) -> m.Roll | m.Bank:
    if not turn.keeps:
        return m.Roll("roll", turn.decision)
    best = max(turn.keeps, key=lambda keep: keep.points)
    if best.can_bank:
        return m.Bank("bank", turn.decision, best.dice)
    return m.Roll("roll", turn.decision, best.dice)


def client_of(name: str) -> AuthenticatedClient:
    guest = accepted(create_guest.sync(client=Client(sys.argv[1]), body=m.GuestRequest(name)))
    return AuthenticatedClient(sys.argv[1], guest.token)


def send(seat: int, command: m.Join | m.Start | m.Ready | m.Roll | m.Bank) -> m.View:
    return accepted(send_command.sync(table, client=seats[seat], body=command)).table


ana, bo = seats = client_of("Ana"), client_of("Bo")
request = m.TableRequest(m.TableRequestPreset.CLASSIC, rules=m.RuleChanges(target=2000, opening=0))
table = accepted(open_table.sync(client=ana, body=request)).id
send(1, m.Join("join"))
not_host = send_command.sync(table, client=bo, body=m.Start("start"))
send(0, m.Start("start"))
send(0, m.Ready("ready"))
view = send(1, m.Ready("ready"))
while view.turn:
    view = send(view.turn.seat, move(view.turn))

assert view.code is not None
assert "<svg" in accepted(qr_code.sync(view.code, client=ana))
last_line = accepted(read_log.sync(table, client=ana)).splitlines()[-1]
assert m.GameEnded.from_dict(json.loads(last_line)).winners == view.winners
missing = view_table.sync("0" * 24, client=ana)
print(json.dumps({"table": table, "refusals": [refused(not_host), refused(missing)]}))
