"""Seeded taps and keys through both views. After each, all that shows must be true of the table."""

import random
import re
from collections import Counter
from fractions import Fraction
from itertools import permutations

import pytest
from browsing import PLAIN, VISIBLE, keypad_box, settle, tap, texts, tiles_shown

import brute_force
import make24
from make24_engine.spec import deck_of

ACTIONS = 220
GAMES = {
    "classic": {"preset": "classic"},
    "countdown": {"preset": "countdown"},
    "train": {"preset": "train"},
    "negative": {"size": 3, "range": "-4..4", "targets": "-6..6", "subsets": True},
    "wider": {"size": 3, "range": "0..5", "targets": "1..30", "ops": "+-*/^,fact,sqrt,neg"},
    "joined": {"size": 3, "range": "0..5", "targets": "10..30", "ops": "+-*,join", "whole": True},
}

SCREEN = """() => {
    const all = VISIBLE;
    const texts = tags => all(tags).map(each => each.innerText.trim());
    const face = card => card.querySelector("b")?.innerText.trim().replace("\\n", "/") ?? null;
    return {
        view: all("section")[0].id,
        hand: all("#hand .card").map(face),
        target: all("#target")[0]?.value ?? texts("#goal b")[0],
        verdict: texts("#verdict")[0],
        hint: texts("#found-hint p")[0],
        steps: texts("#found-steps li, #solution li"),
        solutions: texts("#found-all li"),
        tiles: all("#tiles .card").map(face),
        marked: all("#tiles [data-hinted]").length,
        message: texts("#message > span:last-child")[0],
        working: texts("#working li"),
        nearest: texts("#nearest")[0],
    };
}""".replace("VISIBLE", VISIBLE)
NUMBER = r"\(?(-?\d+(?:/\d+)?)\)?"
STEPS = {
    "+": rf"{NUMBER} \+ {NUMBER}",
    "-": rf"{NUMBER} - {NUMBER}",
    "*": rf"{NUMBER} × {NUMBER}",
    "/": rf"{NUMBER} ÷ {NUMBER}",
    "^": rf"{NUMBER} \^ {NUMBER}",
    "fact": rf"{NUMBER}!",
    "sqrt": rf"√{NUMBER}",
    "neg": rf"-{NUMBER}",
}


def number(text):
    return Fraction(text.translate(PLAIN))


class Referee:
    """A table is a tuple of (value, whether it is a card as dealt)."""

    def __init__(self, rules):
        self.rules = rules
        self.checked = Counter()

    def after(self, table, step):
        """Each table that a step may leave: it does not say which of two equal tiles it takes."""
        sum_, value = re.split(" [=→] ", step.replace("−", "-"))
        if "→" in step:
            op, operands = "join", sum_.split(", ")
            assert "".join(operands) == value
        else:
            matches = ((op, re.fullmatch(pattern, sum_)) for op, pattern in STEPS.items())
            op, operands = next((op, match.groups()) for op, match in matches if match)
            assert brute_force.apply(op, *map(Fraction, operands)) == Fraction(value), step
        assert op in self.rules.operators and (value.isdigit() or not self.rules.whole), step
        for places in permutations(range(len(table)), len(operands)):
            taken = [table[place] for place in places]
            in_a_row = places == tuple(range(places[0], places[0] + len(places)))
            if (
                [each for each, _ in taken] == [*map(Fraction, operands)]
                and (op != "join" or all(is_card for _, is_card in taken))
                and (in_a_row or not self.rules.ordered)
            ):
                left = [tile for place, tile in enumerate(table) if place not in places]
                left.insert(min(places), (Fraction(value), op == "join"))
                yield tuple(left)

    def replayed(self, cards, steps):
        tables = {tuple((card, True) for card in cards)}
        for step in steps:
            tables = {left for table in tables for left in self.after(table, step)}
        assert tables, (cards, steps)
        return tables

    def is_won(self, table, target):
        values = [value for value, _ in table]
        return target in values and (self.rules.subsets or len(values) == 1)

    def can_win(self, table, target):
        """The engine would join results too, so the joins are tried here."""
        ops = [op for op in self.rules.operators if op != "join"]
        values = [value for value, _ in table]
        if make24.solve(values, target=target, rules=self.rules, ops=",".join(ops)).solvable:
            return True
        cards = [value for value, is_card in table if is_card and "join" in self.rules.operators]
        joins = (f"{a}, {b} → {a}{b}" for a, b in permutations(cards, 2) if a > 0 and b >= 0)
        return any(self.can_win(left, target) for join in joins for left in self.after(table, join))

    def check_hint(self, tables, step, target):
        lefts = [left for table in tables for left in self.after(table, step)]
        assert any(self.can_win(left, target) for left in lefts), (tables, step)
        self.checked["hint"] += 1

    def check_solution(self, cards, line, target):
        text, value = line.translate(PLAIN).split("=")
        text = re.sub(r"√(\d+)", r"√(\1)", text).replace("√", "sqrt")
        assert int(value) == target
        assert brute_force.readings(text, self.rules.hand(cards), target, self.rules), (cards, line)
        self.checked["solution"] += 1

    def check_steps(self, cards, steps, target):
        if steps:
            assert any(self.is_won(table, target) for table in self.replayed(cards, steps)), steps

    def check_lookup(self, screen):
        verdict, target = screen["verdict"].replace("−", "-"), int(screen["target"])
        if None in screen["hand"]:
            assert verdict == f"Choose {len(screen['hand'])} cards. Can they make {target}?"
            assert not (screen["hint"] or screen["steps"] or screen["solutions"])
            return
        cards = [number(card) for card in screen["hand"]]
        result = make24.solve(cards, target=target, rules=self.rules, closest=True)
        made = target if result.solvable else result.closest
        if result.solvable:
            assert verdict == f"✓ Yes, they make {target}"
        else:
            nearest = f"Nearest: {made} ({abs(made - target)} away)"
            assert verdict.splitlines() == [f"✗ No, they cannot make {target}", nearest]
        self.checked["verdict"] += 1
        for line in screen["solutions"]:
            self.check_solution(cards, line, made)
        self.check_steps(cards, screen["steps"], made)
        if screen["hint"]:
            step = screen["hint"].removeprefix("Start with ")
            self.check_hint(self.replayed(cards, []), step, target)

    def check_play(self, screen, cards):
        target, message = int(number(screen["target"])), screen["message"]
        arrange = list if self.rules.ordered else sorted
        tiles = arrange(map(number, screen["tiles"]))
        tables = self.replayed(cards, screen["working"])
        tables = [table for table in tables if arrange(value for value, _ in table) == tiles]
        assert tables, screen
        self.checked["working"] += bool(screen["working"])
        self.check_steps(cards, screen["steps"], target)
        assert message.startswith("You did it! ") == self.is_won(tables[0], target), screen
        if hint := re.fullmatch("(?:Start|Go on) with (.*)", message):
            self.check_hint(tables, hint[1], target)
            named = re.findall(NUMBER, re.split(" [=→] ", hint[1].replace("−", "-"))[0])
            assert screen["marked"] == len(named), screen
        elif "cannot be made from here" in message:
            assert not all(self.can_win(table, target) for table in tables), screen
        elif " = " in message:
            self.check_solution(
                cards, re.sub("^(You did it!|From the start:)", "", message), target
            )
        elif message.startswith("That makes"):
            assert message.startswith(f"That makes {screen['tiles'][0]}, not ") and len(tiles) == 1
        assert "cannot tell" not in message
        if screen["nearest"]:
            value, away = map(number, re.findall(r"−?\d+", screen["nearest"]))
            results = [*cards, *(number(step.split()[-1]) for step in screen["working"])]
            whole = [each for each in results if each.denominator == 1]
            assert (
                away == abs(value - target) == min(abs(each - target) for each in [value, *whole])
            )


class Monkey:
    """It keeps its own account of the hand that it has asked for."""

    def __init__(self, page, spec, seed):
        self.page, self.spec, self.chance = page, spec, random.Random(seed)
        self.values = deck_of(spec).values
        self.hand = [None] * spec.size
        self.target = int(page.input_value("#target"))

    def press(self, selector):
        if count := len(texts(self.page, selector)):
            tap(self.page, selector, self.chance.randrange(count))

    def switch_view(self, selector, view):
        if self.page.is_visible(selector):
            tap(self.page, selector)
            self.page.wait_for_selector(f"#{view}", state="visible")

    def tap_card(self):
        card = self.chance.choice(self.values)
        tap(self.page, f"#keypad button[value='{card}']")
        if None not in self.hand:
            self.hand = [None] * self.spec.size
        self.hand[self.hand.index(None)] = card

    def take_back(self):
        places = [place for place, card in enumerate(self.hand) if card is not None]
        if len(places) > 1:
            place = self.chance.choice(places)
            tap(self.page, "#hand .card", place)
            self.hand[place] = None

    def type_hand(self):
        cards = [*self.values, self.values[-1] + 1]
        self.hand = self.chance.choices(cards, k=self.spec.size)
        self.page.fill("#typed", self.chance.choice([" ", ", "]).join(map(str, self.hand)))

    def type_target(self):
        self.target = self.chance.choice([*self.spec.target_values[:40], -7, 0, 36])
        self.page.fill("#target", str(self.target))

    def clear(self):
        tap(self.page, "#clear")
        self.hand = [None] * self.spec.size

    def look_up(self):
        actions = {
            self.tap_card: 6,
            self.take_back: 2,
            self.type_hand: 4,
            self.type_target: 2,
            self.clear: 0.5,
            lambda: self.press("#found details:not([open]) summary"): 10,
            lambda: self.switch_view("#play-this", "play"): 1,
            lambda: self.switch_view("#to-play", "play"): 0.3,
        }
        self.chance.choices([*actions], [*actions.values()])[0]()

    def tap_step(self):
        for selector in ("#tiles button", "#operators button", "#tiles [aria-pressed=false]"):
            self.press(selector)

    def type_step(self):
        first, second = self.chance.choices(tiles_shown(self.page), k=2)
        self.page.keyboard.type(f"{first}{self.chance.choice('+-*/^!rmj')}{second}")
        # An arrow ends any number that is half typed.
        self.page.keyboard.press("ArrowRight")

    def play(self):
        actions = {
            self.tap_step: 5,
            self.type_step: 4,
            lambda: self.press("#tiles button, #operators button"): 2,
            lambda: tap(self.page, "#hint"): 5,
            lambda: self.page.keyboard.press("u"): 3,
            lambda: tap(self.page, "#show"): 1,
            lambda: self.press("#next, #levels button"): 1.5,
            lambda: self.switch_view("#to-lookup", "lookup"): 1,
        }
        self.chance.choices([*actions], [*actions.values()])[0]()


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.slow
def test_all_that_shows_is_true_of_the_table(visit, built, page_for, name):
    with make24.open(built(**GAMES[name])) as db:
        spec = db.info.spec
    page = visit(page_for(**GAMES[name]), "#hand=", {"width": 390, "height": 1200})
    monkey, referee = Monkey(page, spec, name), Referee(spec.rules)
    keypad = keypad_box(page)
    view, dealt = "lookup", None
    for _ in range(ACTIONS):
        monkey.look_up() if view == "lookup" else monkey.play()
        settle(page)
        screen = page.evaluate(SCREEN)
        view = screen["view"]
        if view == "lookup":
            assert [card and number(card) for card in screen["hand"]] == monkey.hand
            assert (int(screen["target"]), keypad_box(page)) == (monkey.target, keypad)
            referee.check_lookup(screen)
        else:
            if not screen["working"]:
                dealt = [number(tile) for tile in screen["tiles"]]
            referee.check_play(screen, dealt)
    assert all(referee.checked[each] > 3 for each in ("verdict", "solution", "hint", "working"))
