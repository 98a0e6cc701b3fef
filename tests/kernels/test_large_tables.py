"""Games whose sub-hands of six or more cards have tables, against a search of each hand."""

import numpy as np
import pyarrow.parquet as pq
import pytest
from test_joins import searched

import make24
from make24_engine.builder.plan import make_plan
from make24_engine.solve import deal
from make24_engine.spec import make_spec


@pytest.mark.parametrize("depth", ["none", "one"])
@pytest.mark.parametrize(
    "game",
    [
        {"size": 7, "range": "1,3,7", "targets": "3000..3300"},
        {"size": 7, "range": "2,3,5", "targets": "1..300", "ops": "*/"},
        {"size": 7, "range": "0..2", "targets": "-40..100", "subsets": True},
        {"size": 8, "range": "1,4", "targets": "-30..30", "ops": "+-"},
        {"size": 7, "range": "1..2", "targets": "1..100", "ordered": True},
    ],
    ids=str,
)
def test_the_verdicts_are_those_of_a_search(game, depth, tmp_path):
    spec = make_spec(**game, solutions=depth)
    assert make_plan(spec).method.whole_size > 5
    make24.build(**game, solutions=depth, out=tmp_path / "db").close()
    stored = pq.read_table(tmp_path / "db" / "puzzles")["solvable"].to_numpy()
    hands, _ = deal(spec, range(spec.hands))
    assert np.array_equal(stored, searched(spec, hands).ravel())
    assert 0 < stored.sum() < len(stored)
