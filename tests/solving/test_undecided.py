"""A result that is not complete says whether time ran out, or memory did."""

import pytest

import make24
from make24.cli import reach as reach_command
from make24.cli import solve as solve_command
from make24_engine import solve
from make24_engine.driver.engine import Engine
from make24_engine.errors import MemoryLimitError

HARD = [1_000_003 + 7919 * i * i for i in range(12)]
FAR = 10**18 - 11


def out_of_memory(*_, **__):
    raise MemoryLimitError("Undecided within 2 GB of memory.")


@pytest.fixture
def no_memory(monkeypatch):
    if not solve.has_kernels():
        pytest.skip("Only the kernels count their memory")
    monkeypatch.setattr(Engine, "run", out_of_memory)


def test_a_complete_result_has_run_out_of_nothing():
    assert make24.solve("1 1 1 1", closest=True, moves=True).ran_out_of is None
    assert make24.reach("2 3").ran_out_of is None


def test_time_runs_out():
    results = [
        make24.solve(HARD, target=FAR, timeout=0.01),
        make24.solve("1 1 2 3 4", moves=True, timeout=1e-9),
        make24.reach(HARD, targets=FAR, timeout=0.01),
        make24.reach(HARD, least_missing=True, timeout=1e-9),
    ]
    assert [(each.timed_out, each.ran_out_of) for each in results] == [(True, "time")] * 4


def test_memory_runs_out(no_memory):
    results = [
        make24.solve("1 2 3 4 5"),
        make24.solve("1 1 1 1", closest=True),
        make24.reach("1 2 3 4", targets="1..3"),
    ]
    assert [(each.timed_out, each.ran_out_of) for each in results] == [(True, "memory")] * 3


def test_memory_runs_out_on_a_move(monkeypatch):
    monkeypatch.setattr(solve, "verdicts", lambda hands, *_: [None] * len(hands))
    assert make24.solve("1 1 2 3 4", moves=True).ran_out_of == "memory"


def test_memory_is_blamed_though_the_time_is_up_too(no_memory, capsys):
    flags = {"cards_column": None, "target_column": None, "encoding": None}
    assert solve_command.command(["1 2 3 4 5"], timeout=1e-9, **flags) == 3
    assert "--timeout" not in capsys.readouterr().err


def test_reach_does_not_ask_for_time_when_it_lacks_memory(no_memory, capsys, monkeypatch):
    monkeypatch.setattr(reach_command.gc, "disable", lambda: None)
    assert reach_command.command(["1 2 3 4"], targets="1..3") == 3
    said = capsys.readouterr().err
    assert "more memory" in said
    assert "--timeout" not in said
