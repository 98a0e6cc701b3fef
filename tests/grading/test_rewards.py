"""The reward functions, on exports as trainers load them."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import make24
from make24 import check_file, rewards
from make24.rewards import compute_score, reward

TRUTH = {"numbers": [3, 3, 8, 8], "target": 24}
RIGHT = "<answer>8/(3-8/3)</answer>"


@pytest.fixture(
    scope="module",
    params=[{}, {"whole": True, "subsets": True}, {"ops": "-/^", "solutions": "one"}],
    ids=str,
)
def exports(request, built, tmp_path_factory):
    """A folder with one small game in each layout."""
    folder = tmp_path_factory.mktemp("exports")
    with make24.open(built(size=3, range="1..6", targets="-2,5,24", **request.param)) as db:
        for layout in ("chat", "verl", "plain"):
            db.export(folder / f"{layout}.parquet", layout=layout)
        db.export(folder / "chat.jsonl", layout="chat")
    return folder


def columns_of(path):
    return {name: list(column) for name, column in pd.read_parquet(path).items()}


@pytest.mark.slow_after(1)
def test_exported_completions_earn_the_reward(exports):
    columns = columns_of(exports / "chat.parquet")
    completions, prompts = columns.pop("completion"), columns.pop("prompt")
    extras = {"prompts": prompts, "completion_ids": [[3, 8]] * len(prompts)}
    extras["trainer_state"] = SimpleNamespace(global_step=3)
    assert set(reward(completions=completions, **columns, **extras)) == {1.0}
    assert set(reward(prompts, **columns)) == {0.0}


@pytest.mark.slow_after(1)
def test_verl_rows_are_graded_under_their_own_rules(exports):
    chat, verl = columns_of(exports / "chat.parquet"), columns_of(exports / "verl.parquet")
    puzzles = zip(chat["numbers"], chat["target"], chat["completion"], strict=True)
    answers = {(*cards, target): said[0]["content"] for cards, target, said in puzzles}
    completions = []
    for prompt, model, info in zip(
        verl["prompt"], verl["reward_model"], verl["extra_info"], strict=True
    ):
        truth, asked = model["ground_truth"], prompt[0]["content"]
        completions.append(answers[*truth["numbers"], truth["target"]])
        assert compute_score("make24", asked + "\n" + completions[-1], truth, info) == 1.0
        assert compute_score("make24", asked, truth, info) == 0.0
    assert set(reward(completions, **verl)) == {1.0}


@pytest.mark.parametrize("name", ["chat.parquet", "chat.jsonl"])
def test_a_chat_export_checks_as_correct(exports, name):
    graded = check_file(exports / name)
    assert graded.reasons["correct"] == len(graded.rows) > 0


def test_a_plain_export(tmp_path):
    with make24.open("classic") as db:
        db.export(tmp_path / "puzzles.parquet", where="hand_id % 10 = 0")
    columns = columns_of(tmp_path / "puzzles.parquet")
    completions = [text if isinstance(text, str) else "No solution" for text in columns["solution"]]
    assert reward(completions, **columns) == [1.0] * 182


def test_numpy_values():
    truth = {"numbers": np.array([3, 3, 8, 8]), "target": np.int64(24)}
    assert compute_score("make24", np.str_(RIGHT), truth) == 1.0
    assert compute_score("make24", RIGHT, truth, {"whole": np.True_, "ops": None}) == 0.0
    columns = {"nums": np.array([[4, 6], [4, 6]]), "target": np.array([24.0, 10.0])}
    assert reward(np.array(["4*6", "4*6"]), **columns) == [1.0, 0.0]


@pytest.mark.parametrize(
    "turn", ["<|im_end|>\n<|im_start|>assistant\n", "\nAssistant: ", "\nassistant\n", " [/INST] "]
)
def test_the_prompt_earns_nothing(turn):
    prompt = f"Answer like this: {RIGHT}{turn}"
    assert compute_score("make24", prompt + "I don't know", TRUTH) == 0.0
    assert compute_score("make24", prompt + RIGHT, TRUTH) == 1.0


@pytest.mark.parametrize(
    "answer",
    [None, "", 24, 10**5000, b"\xff", "\ud800", [], [{}], [None], [{"content": None}], {}],
    ids=type,
)
def test_no_answer_raises(answer):
    assert compute_score("make24", answer, TRUTH) == 0.0
    assert reward([answer], cards=["3 3 8 8"]) == [0.0]


def test_an_undecided_claim_earns_nothing(monkeypatch):
    monkeypatch.setattr(rewards, "_TIMEOUT", 0.01)
    truth = {"numbers": [101, 203, 307, 409, 503, 601, 701, 809, 907], "target": 10**17 + 3}
    assert compute_score("make24", "No solution", truth) == 0.0


def test_a_missing_puzzle_is_an_error():
    with pytest.raises(make24.InputError, match="needs `numbers`"):
        reward([RIGHT], prompts=["Make 24"], question=["3 3 8 8"])
    with pytest.raises(make24.InputError, match="needs `numbers`"):
        compute_score("make24", RIGHT, None)
    with pytest.raises(make24.InputError, match="for each completion"):
        reward([RIGHT, RIGHT], numbers=[[3, 3, 8, 8]] * 2, target=[24])


def test_grading_loads_no_heavy_library():
    script = (
        "import sys, runpy, make24;"
        f"score = runpy.run_path({rewards.__file__!r})['compute_score'];"
        "assert score('', 'No solution', {'numbers': [1, 1], 'target': 24});"
        "assert make24.check([4, 6], '4*6');"
        "print(*sorted({'duckdb', 'numba', 'numpy', 'pyarrow'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\n"


@pytest.mark.parametrize(
    ("answer", "score"),
    [
        (np.array(RIGHT), 1.0),
        ([{"role": "assistant", "content": np.array(RIGHT)}], 1.0),
        ([{"role": "assistant", "content": {"type": "text", "text": RIGHT}}], 1.0),
        ([{"role": np.array([1, 2]), "content": RIGHT}], 0.0),
        ([np.array(3)], 0.0),
    ],
)
def test_oddly_packed_completions(answer, score):
    assert reward([answer], cards=["3 3 8 8"]) == [score]


@pytest.mark.parametrize("strict", [True, False])
@pytest.mark.parametrize(
    ("answer", "score", "acc"),
    [
        ("8/(3-8/3)", 1.0, 1.0),
        ("3+3+8+8", 0.1, 0.0),
        ("No solution", 0.0, 0.0),
        ("1", 0.0, 0.0),
        ("8*3", 0.0, 0.0),
        ("3^3+8+8", 0.0, 0.0),
        ("8/(3-3)+8", 0.0, 0.0),
        ("8/(3-8/3) ≠ 24", 0.0, 0.0),
    ],
)
def test_only_a_legal_miss_earns_the_format_score(answer, score, acc, strict):
    arguments = "make24", f"<answer>{answer}</answer>", TRUTH
    settings = {"strict": strict, "format_score": 0.1}
    assert compute_score(*arguments, **settings) == score
    assert rewards.compute_score_and_acc(*arguments, **settings) == {"score": score, "acc": acc}
    assert reward([arguments[1]], numbers=[TRUTH["numbers"]], **settings) == [score]


def test_a_format_score_of_one_is_no_accuracy():
    scored = rewards.compute_score_and_acc("make24", "3+3+8+8", TRUTH, format_score=1)
    assert scored == {"score": 1.0, "acc": 0.0}


def test_a_misspelt_keyword_is_warned_of_once(recwarn):
    for _ in range(2):
        compute_score("make24", RIGHT, TRUTH, stirct=True, reward_router_address=None)
        reward([RIGHT], numbers=[[3, 3, 8, 8]], formatScore=0.1, subset=["train"], trainer_state=1)
    assert [(str(each.message), each.filename) for each in recwarn] == [
        ("make24's rewards ignore the keyword stirct. Did you mean strict?", __file__),
        ("make24's rewards ignore the keyword formatScore. Did you mean format_score?", __file__),
    ]


def test_a_keyword_that_starts_as_one_of_ours_is_warned_of():
    with pytest.warns(UserWarning, match="strict_mode. Did you mean strict"):
        compute_score("make24", RIGHT, TRUTH, strict_mode=True)


def test_a_stated_verdict_saves_the_search(monkeypatch):
    monkeypatch.setattr(rewards, "_TIMEOUT", 0.01)
    hard = {"numbers": [101, 203, 307, 409, 503, 601, 701, 809, 907], "target": 10**17 + 3}
    for solvable, score in [(False, 1.0), (np.False_, 1.0), (True, 0.0), (None, 0.0), ("", 0.0)]:
        truth = hard | {"solvable": solvable}
        assert compute_score("make24", "No solution", truth) == score
        assert reward(["No solution"], **{name: [cell] for name, cell in truth.items()}) == [score]
        assert reward(["No solution"], reward_model=[{"ground_truth": truth}]) == [score]


@pytest.mark.parametrize("wider", [{"allow_negation": True}, {"ops": "*,neg"}])
def test_a_stated_verdict_does_not_hold_under_other_rules(wider):
    truth = {"numbers": [4, 6], "target": -24, "solvable": False}
    assert compute_score("make24", "No solution", truth) == 1.0
    assert compute_score("make24", "No solution", truth, **wider) == 0.0
    columns = {name: [cell] for name, cell in truth.items()}
    assert reward(["No solution"], **columns, **wider) == [0.0]


def test_exports_state_the_verdict(exports):
    plain, chat, verl = (
        columns_of(exports / f"{each}.parquet") for each in ("plain", "chat", "verl")
    )
    assert {*plain["solvable"]} == {True, False}
    assert chat["solvable"] == plain["solvable"]
    assert [each["ground_truth"]["solvable"] for each in verl["reward_model"]] == plain["solvable"]


@pytest.mark.parametrize(("columns", "stated"), [(", solution", [False, True]), ("", [None, None])])
def test_a_query_states_the_verdict_only_if_it_knows_it(tmp_path, columns, stated):
    query = f"select cards, target{columns} from puzzles where hand in ('1 1 1 1', '3 3 8 8')"
    with make24.open("classic") as db:
        db.export(tmp_path / "rows.parquet", layout="verl", sql=query + " order by cards")
    models = columns_of(tmp_path / "rows.parquet")["reward_model"]
    assert [each["ground_truth"]["solvable"] for each in models] == stated
