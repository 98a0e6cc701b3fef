"""Threads that share tables: no two may fill the same one, or values are lost now and then."""

from make24_engine.driver import reaching
from make24_engine.driver.engine import NumberKind
from make24_engine.game.clock import Clock
from make24_engine.game.rules import Rules
from make24_engine.kernels.tables import fill


def test_each_thread_fills_its_own_share_of_a_hands_tables(monkeypatch):
    monkeypatch.setattr(reaching, "core_count", lambda: 2)
    hand = (1, 2, 3, 4, 5, 6)
    kernels = reaching.HandKernels(hand, Rules(), NumberKind.NARROW, Clock(), below_zero=False)
    engine, filled = kernels._engine, []
    engine.set_table_sizes(1, 0)
    for space in engine.spaces:
        space.load_hand(hand)
        engine.run(fill, spaces=[space])
        filled.append(kernels.entries)
    assert filled == [3, 6]
