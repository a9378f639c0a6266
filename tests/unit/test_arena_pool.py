import threading
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing

from tenthousand.rules.ruleset import house_rules
from tenthousand_cli.arena import pool
from tenthousand_cli.arena.games import Contest


class SlowToShutDown(ProcessPoolExecutor):
    """As on a busy machine: the pool's own thread sees its workers die before it is told to end."""

    def shutdown(self, **how):
        self._executor_manager_thread.join()
        super().shutdown(**how)


def test_an_arena_that_ends_early_prints_no_traceback(monkeypatch):
    crashes = []
    monkeypatch.setattr(threading, "excepthook", crashes.append)
    monkeypatch.setattr(pool, "ProcessPoolExecutor", SlowToShutDown)
    contest = Contest(("easy", "hard"), "classic", house_rules("classic", {}), 1, None)
    with closing(pool.play_deals(contest, deals=200, jobs=1)) as deals:
        assert sum(next(deals).wins.values()) == 1
    assert crashes == []
