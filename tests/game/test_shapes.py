"""The shape of an expression."""

from collections import defaultdict

import pytest

import brute_force
import make24
from make24_engine.game.shapes import shape


@pytest.mark.parametrize(
    ("expected", "expressions"),
    [
        ("n", ["7", "(7)", "(-7)", "0.5", "n"]),
        ("(n+n-n)*n", ["(7+1-2)*4", "3*(9-5+4)", "3 * (9 - (5 - 4))", "(n+n-n)*n"]),
        ("n*n/n", ["3/(2/4)", "3/2*4", "(8/3)*9", "1/0*1"]),
        ("n-n-n", ["9-(1+2)", "9-2-1"]),
        ("(n+n)*(n-n)", ["(1+2)*(9-1)", "(9-1)*(1+2)"]),
        ("n*n-n", ["(-3)*(-7)-(-3)"]),
        ("n+n", ["-3+4", "4+(-3)"]),
        ("-n*n+n", ["-(3*4)+1", "1+(-3*4)", "-3*4+1"]),
        ("-(n+n)", ["-(1+2)"]),
        ("n^(n+n)", ["2^(1+2)"]),
        ("(n+n)^n", ["(1+2)^2"]),
        ("n^n^n", ["2^3^2"]),
        ("(n^n)^n", ["(2^3)^2"]),
        ("(n*n+n)!", ["(1+1*3)!"]),
        ("(n!)!", ["(3!)!"]),
        ("sqrt(n)*n!", ["3!*sqrt(16)", "sqrt(4)*44!"]),
    ],
)
def test_shapes(expected, expressions):
    assert {shape(expression) for expression in expressions} == {expected}
    assert shape(expected) == expected


@pytest.mark.parametrize("text", ["", "4 6", "4+", "(4", "4*x", "1.2.3", "4*6 = 24", "(" * 5000])
def test_what_is_no_expression(text):
    with pytest.raises(make24.InputError, match="is not an expression"):
        shape(text)


def without_numbers(form):
    _, kind, members = form
    return kind or "", tuple(sorted((sign, without_numbers(each)) for sign, each in members or ()))


def test_the_classic_solutions_have_the_shapes_that_brute_force_tells_apart():
    with make24.open("classic") as db:
        rows = db.sql("select expression, shape(expression) from solutions").fetchall()
    groups = defaultdict(list)
    for expression, text in rows:
        groups[without_numbers(brute_force.form(brute_force.read(expression)))].append(text)
    assert all(len(set(texts)) == 1 for texts in groups.values())
    assert len(groups) == len({text for _, text in rows}) == 46
    assert max(groups.values(), key=len) == ["(n+n-n)*n"] * 283
