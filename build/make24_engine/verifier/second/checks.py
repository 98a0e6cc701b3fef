"""The two checks of stored rows: that each solution is one, and that each "no" is true."""

from make24_engine.kernels.native import (
    Array,
    Byte,
    Index,
    Structure,
    dot,
    inline,
    kernel,
    routine,
    struct,
)
from make24_engine.verifier.second.reading import Reading, solves
from make24_engine.verifier.second.steps import (
    ADD,
    DIV,
    JOIN,
    LIMIT,
    MUL,
    POW,
    SUB,
    Game,
    card,
    has,
    joined,
    spend,
)
from make24_engine.verifier.second.values import Lists, is_solvable, start_afresh

SOUND, SUSPECT, UNTRIED = range(3)
"""What a check says of a puzzle. It is untried if its numbers could pass `LIMIT`."""

# With so many targets to rule out, longer lists cost less than the searches that they save.
_MANY_TARGETS, _MOST_LISTED = 8, 5


@struct
class Texts(Structure):
    """An Arrow column of strings."""

    letters: Array[Byte]
    offsets: Array[Index]


@struct
class Puzzles(Structure):
    """A row for each hand and target."""

    targets: Array[int]
    solvable: Array[bool]
    needs_fraction: Array[bool]
    solution: Texts


@struct
class Solutions(Structure):
    starts: Array[int]
    """For each puzzle, the row of its first solution; and then the end. Empty at depth `one`."""
    expression: Texts
    uses_fraction: Array[bool]
    n_add: Array[Index]
    n_sub: Array[Index]
    n_mul: Array[Index]
    n_div: Array[Index]
    peak: Array[float]


@struct
class Check(Structure):
    chosen: Array[int]
    """The rows of the puzzles, or of the hands, to go through."""
    done: int
    """How many of those are finished. After a halt, the check can go on from here."""
    marks: Array[Byte]
    """For each puzzle, what the check says."""
    game: Game
    puzzles: Puzzles
    solutions: Solutions
    reading: Reading
    lists: Lists


@kernel
def check_solutions(check: Check) -> None:
    """Work out all the solutions of the chosen puzzles, which must be solvable ones."""
    while check.done < check.chosen.used:
        row = check.chosen[check.done]
        check.game.hand = row // check.puzzles.targets.used
        target = check.puzzles.targets[row % check.puzzles.targets.used]
        sound = _solves(check, check.puzzles.solution, row, target)
        sound = sound and check.reading.uses_fraction == check.puzzles.needs_fraction[row]
        if sound and check.solutions.starts.used:
            sound = _is_sound_list(check, row, target)
        check.marks[row] = SOUND if sound else SUSPECT
        check.done += 1


@inline
def _solves(check: Check, texts: Texts, row: int, target: int) -> bool:
    check.reading.at, check.reading.end = texts.offsets[row], texts.offsets[row + 1]
    return solves(check.game, check.reading, texts.letters, target)


@inline
def _is_sound_list(check: Check, puzzle: int, target: int) -> bool:
    stored, reading, counts = check.solutions, check.reading, check.reading.counts
    first, end = stored.starts[puzzle], stored.starts[puzzle + 1]
    for row in range(first, end):
        if not (
            _solves(check, stored.expression, row, target)
            and (stored.n_add[row], stored.n_sub[row]) == (counts[ADD], counts[SUB])
            and (stored.n_mul[row], stored.n_div[row]) == (counts[MUL], counts[DIV])
            and stored.uses_fraction[row] == reading.uses_fraction
            and stored.peak[row] == reading.peak
        ):
            return False
    return first < end and _is_same_text(check.puzzles.solution, puzzle, stored.expression, first)


@inline
def _is_same_text(a: Texts, a_row: int, b: Texts, b_row: int) -> bool:
    length = a.offsets[a_row + 1] - a.offsets[a_row]
    same = length == b.offsets[b_row + 1] - b.offsets[b_row]
    for i in range(length if same else 0):
        same &= a.letters[a.offsets[a_row] + i] == b.letters[b.offsets[b_row] + i]
    return same


@kernel
def check_verdicts(check: Check) -> None:
    """For the chosen hands, prove each "unsolvable", and each "needs a fraction"."""
    while check.done < check.chosen.used:
        check.game.hand = check.chosen[check.done]
        _rule_out(check, False)
        _rule_out(check, True)
        check.done += 1


@routine
def _rule_out(check: Check, whole_steps: bool) -> None:
    """Mark the hand's puzzles that are said to have no solution, or none in whole steps."""
    game, targets = check.game, check.puzzles.targets
    first, claims = game.hand * targets.used, 0
    for row in range(first, first + targets.used):
        claims += _is_denied(check.puzzles, row, whole_steps)
    if claims == 0:
        return
    spend(game, (1 << game.size) + claims)
    game.fractions, within_limit = not (whole_steps or game.whole), _is_within_limit(game)
    check.lists.most_cards = _most_listed(game, claims)
    start_afresh(game, check.lists)
    for row in range(first, first + targets.used):
        if not _is_denied(check.puzzles, row, whole_steps):
            continue
        if not within_limit:
            check.marks[row] = UNTRIED
        elif is_solvable(game, check.lists, targets[row - first]):
            check.marks[row] = SUSPECT


@inline
def _is_denied(puzzles: Puzzles, row: int, whole_steps: bool) -> bool:
    if whole_steps:
        return puzzles.solvable[row] and puzzles.needs_fraction[row]
    return not puzzles.solvable[row]


@inline
def _most_listed(game: Game, claims: int) -> int:
    if game.operators >> POW:
        return game.size
    if claims >= _MANY_TARGETS:
        return max(min(game.size - 1, _MOST_LISTED), 1)
    return max(2 * game.size // 3, 1)


@inline
def _is_within_limit(game: Game) -> bool:
    """Whether only a power or a factorial can pass `LIMIT`, where the rules stop those too.

    No other step takes |numerator| + denominator past the product of its operands' sums.
    """
    bound = 1
    for place in range(game.size):
        number = card(game, place)
        size = joined(1, number) - number if has(game, JOIN) and number >= 0 else abs(number) + 1
        bound = dot(bound, size, 0, 0)
    return bound <= LIMIT
