"""The two checks of stored rows: that each solution is one, and that each "no" is true."""

from make24_engine.native import (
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
class StoredPuzzles(Structure):
    """A row for each hand and target."""

    targets: Array[int]
    solvable: Array[bool]
    needs_fraction: Array[bool]
    solution: Texts


@struct
class StoredSolutions(Structure):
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
    """The rows of the puzzles to go through."""
    done: int
    """How many of those are finished. After a halt, the check can go on from here."""
    end_of_hand: int
    """Where the chosen rows of the hand in play end."""
    marks: Array[Byte]
    """For each puzzle, what the check says."""
    game: Game
    puzzles: StoredPuzzles
    solutions: StoredSolutions
    reading: Reading
    lists: Lists


@kernel
def check_solutions(check: Check) -> None:
    """Work out all the solutions of the chosen puzzles, which must be solvable ones.

    It leaves a mark for each, and halts if its steps run out.
    """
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
    """Prove what is denied of the chosen puzzles. A hand's rows in a run share their lists.

    A solvable one is taken to be said to need a fraction. It leaves a mark for each, and halts if
    its steps run out or a hand's lists are full.
    """
    chosen, width = check.chosen, check.puzzles.targets.used
    while check.done < chosen.used:
        check.game.hand, check.end_of_hand = chosen[check.done] // width, check.done
        while check.end_of_hand < chosen.used:
            if chosen[check.end_of_hand] // width != check.game.hand:
                break
            check.end_of_hand += 1
        _rule_out(check, False)
        _rule_out(check, True)
        check.done = check.end_of_hand


@routine
def _rule_out(check: Check, solvable: bool) -> None:
    """Search for the hand's unsolvable puzzles, or else for its solvable ones in whole steps."""
    game, puzzles, claims = check.game, check.puzzles, 0
    for i in range(check.done, check.end_of_hand):
        if puzzles.solvable[check.chosen[i]] == solvable:
            claims += 1
    if claims == 0:
        return
    spend(game, (1 << game.size) + claims)
    game.fractions, within_limit = not (solvable or game.whole), _is_within_limit(game)
    check.lists.most_cards = _most_listed(game, claims)
    start_afresh(game, check.lists)
    for i in range(check.done, check.end_of_hand):
        row = check.chosen[i]
        if puzzles.solvable[row] != solvable:
            continue
        if not within_limit:
            check.marks[row] = UNTRIED
        elif is_solvable(game, check.lists, puzzles.targets[row % puzzles.targets.used]):
            check.marks[row] = SUSPECT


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
