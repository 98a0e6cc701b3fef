"""Files of a model's results: the model's column is graded, a sample at a time."""

import json

import pandas as pd
import pytest

import make24
from commands import run, run_json

RIGHT, WRONG = "correct", "wrong_value"
KEY = [{"role": "assistant", "content": "<answer>6*4</answer>"}]
PUZZLE = {"numbers": [4, 6], "target": 24}
EXPORTED = {"prompt": "Like (1 + 2) / 3", "completion": KEY, **PUZZLE}
EXPORTED |= {"ops": "+-*/", "whole": False, "subsets": False}


@pytest.fixture
def saved(tmp_path):
    """Text as it is, or records as JSON Lines."""

    def saved(*records):
        lines = (each if isinstance(each, str) else json.dumps(each) for each in records)
        (tmp_path / "results").write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / "results"

    return saved


def reasons(file, **options):
    return [row.problem or row.verdict.reason for row in make24.check_file(file, **options).rows]


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize(
    ("record", "column"),
    [
        ({"doc": PUZZLE | {"completion": KEY}, "resps": [["4+6"]]}, "resps"),
        ({"doc": PUZZLE | {"response": "6*4"}, "outputs": [{"text": "4+6"}]}, "outputs"),
        (EXPORTED | {"response": "4+6"}, "response"),
        (PUZZLE | {"answer": "6*4", "prediction": "4+6"}, "prediction"),
        (PUZZLE | {"answer": "6*4", "output": "4+6"}, "output"),
        (PUZZLE | {"答案": "6*4", "回答": "4+6"}, "回答"),
        (PUZZLE | {"answer": "6*4", "response": "4+6", "pred": "10"}, "response"),
        (PUZZLE | {"response": {"reasoning": "6*4 fails", "answer": "4+6"}}, "response.answer"),
        (PUZZLE | {"completion": "4+6", "created": "2025-01-02T10:00:00+00:00"}, "completion"),
        (PUZZLE | {"answer": "6*4", "response": {"content": "4+6"}}, "response.content"),
        (PUZZLE | {"标准答案": "6*4", "答案": "4+6"}, "答案"),
        (PUZZLE | {"response": "<answer>4+6</answer>", "model_answer": "4 + 6"}, "response"),
        (PUZZLE | {"response": "4+6", "judge_output": "Wrong", "llm_reply": None}, "response"),
        (PUZZLE | {"response": "4+6", "raw_response": "Hmm. 4+6"}, "response"),
        (PUZZLE | {"answer": "4+6", "reasoning": "Not 6*4", "gpt_tokens": 9}, "answer"),
        (PUZZLE | {"correct_answer": "6*4", "solution": "6*4", "answer": "4+6"}, "answer"),
    ],
    ids=str,
)
def test_the_models_answer_is_graded_and_not_the_reference(saved, record, column, count):
    file = saved(*[record] * count)
    assert reasons(file) == [WRONG] * count
    assert make24.check_file(file).answer_column == column


def test_a_log_of_lm_evaluation_harness(saved):
    """Its own `target` is the reference answer."""
    log = {"doc_id": 0, "doc": EXPORTED, "target": KEY[0]["content"], "resps": [["lol", "lol"]]}
    log |= {"filtered_resps": ["lol"], "filter": "none", "metrics": ["bypass"], "bypass": None}
    assert run("check", "--file", saved(log, log)).stderr.endswith(
        "Graded the column 'resps'.\n0 of 4 correct (0.0%)\n  no_answer: 4\n"
    )
    assert reasons(saved(log), answer_column="doc.completion") == [RIGHT]
    assert reasons(saved(log | {"doc": {"Puzzles": "4 6"}, "resps": [["4*6"]]})) == [RIGHT]
    assert reasons(saved(log | {"target": "0", "resps": [["4*6"]]})) == [RIGHT]


@pytest.mark.parametrize(
    ("records", "choices"),
    [
        (["cards,solution,gpt", "4 6,6*4,lol"], "'solution', 'gpt'"),
        (["cards,solution,gpt", "4 6,6*4,"], "'solution', 'gpt'"),
        (["cards,answer,gpt", "4 6,6*4,", "3 8,3*8,3+8"], "'answer', 'gpt'"),
        (["cards,answer,llama_output", "4 6,6*4,lol"], "'answer', 'llama_output'"),
        (["cards,completion,response", "4 6,6*4,lol"], "'completion', 'response'"),
        (["cards,completion,response_a", "4 6,6*4,lol"], "'completion', 'response_a'"),
        (["cards,solution,model", "4 6,6*4,4+6"], "'solution', 'model'"),
        ([EXPORTED | {"answer": "4+6"}], "'completion', 'answer'"),
        ([EXPORTED | {"mine": "lol"}], "'completion', 'mine'"),
        ([EXPORTED | {"model_answer": "24"}], "'completion', 'model_answer'"),
        ([{"input": EXPORTED, "text": "lol"}], "'input.completion', 'text'"),
        (["cards,solution,pupil answer", "4 6,4*6,24"], "'solution', 'pupil answer'"),
        (["cards,answer,pred", "4 6,4*6,lol"], "'answer', 'pred'"),
        (["cards,label,predict", "4 6,4*6,24"], "'label', 'predict'"),
        (["cards,solution,gpt", "4 6,4*6,6-4"], "'solution', 'gpt'"),
        (["cards,student,solution", "4 6,6-4,4*6"], "'student', 'solution'"),
        (["cards,pupil,formula", "4 6,,4*6", "4 6,I get 6/4,4*6"], "'pupil', 'formula'"),
        (["cards,solution,model", "4 6,4*6,4x6"], "'solution', 'model'"),
        (["cards,solution,name", "4 6,4*6,是６−４"], "'solution', 'name'"),
        (["cards,completion,generated", "4 6,4*6,lol"], "'completion', 'generated'"),
        (["cards,output,llama_output", "4 6,4*6,4+6"], "'output', 'llama_output'"),
        (
            [PUZZLE | {"answer": "6*4", "messages": [{"role": "assistant", "content": "lol"}]}],
            "'answer', 'messages'",
        ),
        ([{"doc": PUZZLE | {"answer": "6*4"}, "said": ["lol"]}], "'doc.answer', 'said'"),
        (["cards,answer,gpt4", "4 6,4*6,lol"], "'answer', 'gpt4'"),
        (["cards,answer,gpt4", "4 6,4*6,24"], "'answer', 'gpt4'"),
        (["cards,answer,Qwen2.5-7B", "4 6,4*6,"], "'answer', 'Qwen2.5-7B'"),
        (["数字,答案,学生答案", "4 6,4*6,不会"], "'答案', '学生答案'"),
        (["cards,response,gpt4_response", "4 6,4*6,lol"], "'response', 'gpt4_response'"),
        (["cards,response,pred", "4 6,4*6,<answer>4+6</answer>"], "'response', 'pred'"),
        ([PUZZLE | {"solution": "4*6", "reasoning": "So 4+6"}], "'solution', 'reasoning'"),
        ([EXPORTED | {"thinking": "<answer>4+6</answer>"}], "'completion', 'thinking'"),
    ],
    ids=str,
)
def test_doubt_is_refused_with_the_choices(saved, records, choices):
    with pytest.raises(make24.InputError, match=f"--answer-column, with one of: {choices}.$"):
        reasons(saved(*records))


@pytest.mark.parametrize(
    "text",
    [
        "cards,solution\n4 6,6*4",
        "id,pupil,cards,expression,seconds\nx1,Ann,4 6,6*4,2.5",
        "model,student,cards,solution\ngpt-4-0613,1017,4 6,6*4",
        "cards,gpt\n4 6,6*4",
        "engine,day,cards,answer,mark\ngpt-4-0613,2024-02-29,4 6,6*4,3/4",
    ],
)
def test_the_only_column_that_could_be_meant_is_graded(saved, text):
    assert reasons(saved(text)) == [RIGHT]


@pytest.mark.parametrize("name", ["answer", "completion", "output"])
@pytest.mark.parametrize(("other", "text"), [("said", "lol"), ("student", "6-4")])
def test_text_beside_what_may_be_a_reference_is_named(saved, name, other, text):
    file = saved(f"cards,{name},{other}", f"4 6,6*4,{text}")
    assert repr(other) in make24.check_file(file).notes[0]


@pytest.mark.parametrize("place", [0, 1])
def test_the_reference_does_not_stand_in_for_a_missing_reply(saved, place):
    records = [PUZZLE | {"answer": "6*4", "response": "4+6"}]
    records.insert(place, PUZZLE | {"answer": "6*4", "error": "timed out"})
    found = reasons(saved(*records))
    assert "only 'answer'" in found.pop(place)
    assert found == [WRONG]


@pytest.mark.parametrize("name", ["solution", "answer"])
def test_a_group_of_references_does_not_count_in_the_score(saved, name):
    examples, results = [PUZZLE | {name: "4*6"}] * 3, [PUZZLE | {"response": "4+6"}]
    graded = make24.check_file(saved({"config": {"few_shot": examples}, "results": results}))
    assert (graded.reasons[RIGHT], graded.reasons[WRONG], graded.invalid) == (0, 1, 3)
    assert graded.answer_column == "response"


def test_a_reply_far_down_puts_what_was_graded_above_it_in_doubt(saved):
    records = [PUZZLE | {"answer": "4*6"}] * 10_001 + [PUZZLE | {"answer": "4*6", "response": ""}]
    with pytest.raises(make24.InputError, match=r"Row 10002 .* 'answer'.* --answer-column"):
        reasons(saved(*records))


def test_the_pupils_sheet_is_graded_and_not_the_key(tmp_path):
    with pd.ExcelWriter(tmp_path / "class.xlsx") as book:
        for sheet, column, text in ("Key", "solution", "4*6"), ("Pupils", "answer", "4+6"):
            pd.DataFrame({"cards": ["4 6"], column: [text]}).to_excel(book, sheet_name=sheet)
    assert reasons(tmp_path / "class.xlsx") == [WRONG]


def test_a_record_with_no_cards_costs_only_itself(saved):
    records = [{"response": "4*6"}, PUZZLE | {"response": "4*6"}]
    for content in records, [{"puzzles": records}]:
        bad, good = reasons(saved(*content))
        assert "holds the cards" in bad
        assert good == RIGHT


def test_a_reply_that_is_a_number_does_not_make_its_column_the_target(saved):
    file = saved("cards,answer,output", "4 6,6*4,24", "4 6,6*4,4+6")
    assert reasons(file) == ["wrong_cards", WRONG]


def assistant(text):
    return {"role": "assistant", "content": text}


THOUGHT = {"type": "reasoning_text", "text": "4*6"}
SAMPLES = [
    {"resps": [["4*6", "4+6"]]},
    {"outputs": [{"index": 0, "text": "4*6"}, {"index": 1, "text": "4+6"}]},
    {"choices": [{"message": assistant("4*6")}, {"message": assistant("4+6")}]},
    {"response": {"body": {"choices": [{"text": "4*6"}, {"text": "4+6"}], "model": "m"}}},
    {"answer": [{"expression": "4*6", "by": "a"}, {"expression": "4+6", "by": "b"}]},
    {"completions": [assistant("4*6"), assistant("4+6")]},
    {"answer": [{"formula": text, "steps": "3+1 = 4"} for text in ("4*6", "4+6")]},
    {"tries": [{"made": "4*6", "by": "a"}, {"made": "4+6", "by": "b"}]},
    {"completions": [[assistant("4*6")], [assistant("4*6"), assistant("4+6")]]},
]


@pytest.mark.parametrize("samples", SAMPLES, ids=str)
def test_each_sample_gets_a_verdict(saved, tmp_path, samples):
    assert reasons(saved(PUZZLE | samples)) == [RIGHT, WRONG]
    frame = pd.json_normalize([PUZZLE | samples])
    assert reasons(saved(frame.to_csv())) == [RIGHT, WRONG]
    pd.DataFrame([PUZZLE | samples]).to_parquet(tmp_path / "p")
    assert reasons(tmp_path / "p") == [RIGHT, WRONG]


def test_a_chat_or_a_message_in_parts_is_one_sample(saved):
    chat = [{"role": "user", "content": "4+6?"}, assistant("4*6")]
    parts = [{"type": "thinking", "thinking": "4+6"}, {"type": "text", "text": "4*6"}]
    assert reasons(saved(*(PUZZLE | {"response": each} for each in (chat, parts)))) == [RIGHT] * 2


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ([{"from": "human", "value": "Like 4*6"}, {"from": "gpt", "value": "4+6"}], WRONG),
        ([{"type": "thinking", "thinking": "Let me try 4*6"}], "no_answer"),
        ([{"content": {"role": "model", "parts": [{"text": "4*6"}]}}], RIGHT),
        ([{"role": "model", "parts": [{"text": "4*6", "thought": True}]}], "no_answer"),
        ([{"type": "reasoning", "content": [THOUGHT]}], "no_answer"),
        ([{"type": "reasoning", "content": [THOUGHT]}, assistant("4+6")], WRONG),
    ],
    ids=str,
)
def test_only_what_the_model_says_is_graded(saved, reply, expected):
    assert reasons(saved(PUZZLE | {"response": reply})) == [expected]


def test_a_reply_added_to_an_exports_completion_is_graded_alone(saved):
    assert reasons(saved(EXPORTED | {"completion": [*KEY, assistant("4+6")]})) == [WRONG]


def test_records_may_hold_their_replies_in_different_layouts(saved):
    gemini = {"candidates": [{"content": {"role": "model", "parts": [{"text": "4*6"}]}}]}
    file = saved(PUZZLE | {"response": "4+6"}, PUZZLE | {"response": gemini})
    assert reasons(file) == [WRONG, RIGHT]


def test_a_reply_written_in_json_is_one_sample(saved):
    reply = json.dumps([{"thought": "4+6"}, {"answer": "4*6"}])
    assert len(reasons(saved(PUZZLE | {"response": reply}))) == 1


@pytest.mark.parametrize("keys", [("a", "b"), ("answer", "model_answer"), ("solution", "pred")])
def test_a_sample_with_no_clear_text_is_a_bad_row(saved, keys):
    (problem,) = reasons(saved(PUZZLE | {"outputs": [{keys[0]: "4*6", keys[1]: "4+6"}]}))
    assert "{!r}, {!r}".format(*keys) in problem


@pytest.mark.parametrize(
    "wrapped",
    [lambda rows: rows, lambda rows: {"results": rows}, lambda rows: pd.DataFrame(rows).to_dict()],
)
def test_groups_become_a_column(saved, wrapped):
    train = [PUZZLE | {"completion": each} for each in ("4*6", "4+6")]
    file = saved({"seed": 1, "train": wrapped(train), "test": wrapped(train[:1])})
    graded = make24.check_file(file, by="group")
    assert [(marks.key, marks.accuracy) for marks in graded.groups] == [
        (("train",), 0.5),
        (("test",), 1.0),
    ]
    assert "'group'" in graded.notes[0]


def test_a_group_hides_no_column_of_the_file(saved):
    rows = [PUZZLE | {"answer": "4*6", "group": "own"}]
    file = saved({"a": {"x": rows, "y": rows}, "b": {"x": rows}})
    kept = run_json("check", "--file", file, "--keep", "group,_group")
    assert [(row["group"], row["_group"]) for row in kept] == [
        ("own", name) for name in ("a.x", "a.y", "b.x")
    ]
