"""Hooks for Schemathesis's own process, which put real values into most of its requests."""

import json
import os
import random

import schemathesis

REAL = json.loads(os.environ["TENK_FUZZ_REAL"])
chance = random.Random(int(os.environ["TENK_FUZZ_SEED"]))


@schemathesis.hook
def before_call(_, case, kwargs):
    fitting = (each for start, each in REAL["by_path"].items() if case.path.startswith(start))
    real = REAL | next(fitting, {})
    for values in (case.path_parameters, case.body):
        if isinstance(values, dict):
            for name in sorted(values.keys() & real.keys()):
                if chance.random() < 0.8:
                    values[name] = chance.choice(real[name])
    if isinstance(case.body, dict) and case.body.get("closed") is True:
        case.body["closed"] = False  # a closed site answers 503, which counts as a server error
    if chance.random() < 0.9:
        case.headers["Authorization"] = f"Bearer {_token_for(case)}"
    kwargs["hooks"] = {"response": _close_event_stream}


def _token_for(case):
    if case.path.startswith("/v1/operator/"):
        return REAL["tokens"]["named"]
    if case.path == "/v1/audit/games":
        return REAL["tokens"]["operator"]
    is_erasing = (case.method.upper(), case.path) == ("DELETE", "/v1/guests/me")
    return REAL["tokens"]["spare" if is_erasing else "player"]


def _close_event_stream(response, **_):
    if response.headers.get("content-type", "").startswith("text/event-stream"):
        response.close()
        response._content = b""
