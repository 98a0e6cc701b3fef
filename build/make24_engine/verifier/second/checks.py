"""The checks of stored rows: that each solution is one, and each "no" or bare "yes" is true."""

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
    DOT,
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

SOUND, SUSPECT, UNTRIED, SOUGHT = range(4)
"""What a check says of a puzzle. It is untried if its numbers could pass `LIMIT`, and sought while
the search for a solution goes on."""

# With so many targets to rule out, longer lists cost less than the searches that they save.
_MANY_TARGETS, _MOST_LISTED = 8, 5
_NEAR_TARGET = 1000
_FOUR_OPS = (1 << POW) - 1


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
    operators: int
    """Those of the rules. A search may take fewer."""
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
    while check.done < check.chosen.used:
        _take_up_hand(check)
        _rule_out(check, False)
        _rule_out(check, True)
        check.done = check.end_of_hand


@kernel
def check_bare_claims(check: Check) -> None:
    """Find a way to each chosen puzzle, which is said to be solvable but comes with no solution.

    The cheap searches go first, as they settle nearly all. It marks and halts as `check_verdicts`.
    """
    game, operators = check.game, check.operators
    while check.done < check.chosen.used:
        _take_up_hand(check)
        left = check.end_of_hand - check.done
        for i in range(check.done, check.end_of_hand):
            check.marks[check.chosen[i]] = SOUGHT
        game.operators, game.fractions = operators & _FOUR_OPS, False
        left = _seek(check, left)
        game.operators = operators
        if left and operators >> POW:
            left = _seek(check, left)
        if left and not game.whole:
            game.fractions = True
            _seek(check, left)
        for i in range(check.done, check.end_of_hand):
            if check.marks[check.chosen[i]] == SOUGHT:
                check.marks[check.chosen[i]] = SUSPECT if _is_within_limit(game) else UNTRIED
        check.done = check.end_of_hand


@inline
def _take_up_hand(check: Check) -> None:
    chosen, width = check.chosen, check.puzzles.targets.used
    check.game.hand, check.end_of_hand = chosen[check.done] // width, check.done
    while check.end_of_hand < chosen.used:
        if chosen[check.end_of_hand] // width != check.game.hand:
            break
        check.end_of_hand += 1


@routine
def _seek(check: Check, sought: int) -> int:
    """Search for the hand's puzzles that are still sought, and say how many that leaves."""
    game, targets = check.game, check.puzzles.targets
    spend(game, (1 << game.size) + sought)
    check.lists.most_cards = _most_listed(game, sought)
    if not game.operators >> POW:
        # A search that succeeds ends early, so it repays only short lists.
        first = targets[check.chosen[check.done] % targets.used]
        is_soon_over = sought < _MANY_TARGETS and abs(first) < _NEAR_TARGET
        longest = _MOST_LISTED - 1 if is_soon_over else _MOST_LISTED
        check.lists.most_cards = min(check.lists.most_cards, longest)
    start_afresh(game, check.lists)
    for i in range(check.done, check.end_of_hand):
        row = check.chosen[i]
        target = targets[row % targets.used]
        if check.marks[row] == SOUGHT and is_solvable(game, check.lists, target):
            check.marks[row] = SOUND
            sought -= 1
    return sought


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
        size = abs(number) + 1
        if game.operators >> JOIN and number >= 0:
            size = dot(joined(1, number) - number, 2 if has(game, DOT) else 1, 0, 0)
        bound = dot(bound, size, 0, 0)
    return bound <= LIMIT
