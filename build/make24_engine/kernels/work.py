"""Everything that the kernels read and write. They allocate nothing: the driver makes the room."""

from make24_engine.kernels.exact import Integer
from make24_engine.native import (
    Array,
    Byte,
    HaltError,
    Index,
    Shared,
    Short,
    Structure,
    inline,
    struct,
)

MOST_CARDS = 12
"""If they all differ. No hand may have more sub-hands than those, or a larger known side."""
MOST_CARDS_WITH_REPEATS = 2 * MOST_CARDS
LAYERS = 8
"""There are tables with and without fractions, negative values, and operators beyond the four."""
WITH_FRACTIONS, WITH_NEGATIVES, FOUR_ALONE = 1, 2, 4
"""The bits of a layer's number."""
NODES_TAKEN, WORDS_TAKEN, OCTAVES_TAKEN = range(3)
"""The places in `Tables.taken`."""
EPOCH_STEP = 2**32
"""Added to `Cores.epoch`, it puts every remembered core out of date."""
ANY_NUMBER = 255
"""A budget that sets no limit. An expression's cost is held to this too."""
MOVES = 6
PLUS_KNOWN, KNOWN_MINUS, MINUS_KNOWN, TIMES_KNOWN, OVER_KNOWN, KNOWN_OVER = range(MOVES)
"""The last steps that can take a known operand to a goal."""
ALL_MOVES = (1 << MOVES) - 1


@struct
class Step(Structure):
    """The last step of an expression, and counts for the whole of it.

    A number has the `op` of a card. If it has a point, `left` is how many digits follow that, and
    `right` is 1 if the last of them recurs. Otherwise both are NONE.
    """

    left: Index
    right: Index
    op: Byte
    cards: Byte
    subs: Byte
    divs: Byte
    fractions: Byte
    wider: Byte
    """As `game.arithmetic.wider_cost`."""
    length: Short


@struct
class Nodes(Structure):
    """Numbered expressions, which share their operands. Those of the tables come first.

    Values stand apart from steps, so that a loop over values reads nothing else.
    """

    nums: Array[Integer]
    dens: Array[Integer]
    steps: Array[Step]
    scratch: int
    """Where this thread's own nodes begin. They end at `steps.used`."""


@struct
class RunMember(Structure):
    """An operand of a run: a term or a factor if `forward`, else subtracted or a divisor."""

    node: Index
    forward: bool


@struct
class StepRules(Structure):
    """The rules, and the steps that may be taken just now."""

    rule_ops: int
    """A bit for each operator's code."""
    ops: int
    """All of those, or only the ones among + - * /."""
    whole: bool
    subsets: bool
    ordered: bool
    signed: bool
    every: bool
    """Whether every solution is wanted, or one."""
    below_zero: bool
    """Whether even an unsigned hand takes negative steps, as it must to reach a negative target."""
    never_turned: bool
    """Whether no target is negative, so that no solution needs a subtraction to turn round."""
    unsigned: bool
    """As `game.arithmetic.is_unsigned`, for the hand in play."""
    fractions: bool
    negatives: bool


@struct
class Puzzles(Structure):
    """A row for each hand."""

    rows: int
    size: int
    nums: Array[int]
    dens: Array[int]
    """Empty if all cards are whole."""
    indexes: Array[int]
    """Where each card stands among a deck's values. Empty if the hands come from no deck."""
    targets: Array[int]
    per_row: int
    stride: int
    """From one row's targets to the next one's: 0 if all rows have the same."""
    solvable: Array[bool]
    """For each puzzle, what a join has found. Empty if there was none."""


@struct
class MaskSplit(Structure):
    """A sub-hand cut in two. The smaller side is the known one, whose values are listed."""

    known: Index
    other: Index
    known_first: bool
    known_second: bool


@struct
class Span(Structure):
    start: Index
    end: Index


@struct
class Numeral(Structure):
    num: Integer
    den: Integer
    op: int
    digits: int
    """How many it has."""
    decimals: int
    """How many of those follow the point."""


@struct
class HandInPlay(Structure):
    """The hand in play. A sub-hand is a mask, with a bit for each card."""

    serial: int
    first_card: int
    everything: int
    repeats: int
    """A bit for each card that equals the one before it, unless order counts."""
    has_fractions: bool
    ranks: Array[int]
    """At [k, index], what a deck's value adds to the place of k cards that it leads."""
    values: int
    places: Array[int]
    """At [mask], where its table stands in a layer."""
    splits: Array[MaskSplit]
    spans: Array[Span]
    """At [number of a sub-hand], its splits, once they are listed."""
    draft: Numeral
    """The shape of the numerals that are being listed."""
    numerals: Array[Numeral]


@struct
class Table(Structure):
    """What a sub-hand makes: whole numbers from node `start` to `middle`, and then fractions."""

    stamp: Index
    start: Index
    middle: Index
    end: Index
    first_word: Index
    words: Index
    """A power of two, or 0 until the table has an index."""
    octaves: Index
    """Where its entries in `Tables.octaves` begin, or NONE if it is in no order."""


@struct
class Tables(Structure):
    directory: Array[Table]
    """At [layer, place]."""
    places: int
    stamp: int
    """A table with another stamp is not there yet."""
    lasting: bool
    """Whether the tables serve every row, or are made afresh for each."""
    whole_at_top: bool
    """Whether tables leave out the fractions that cannot lead to a whole number from all cards."""
    last_size: int
    """Tables of so many cards leave out what no last card could take to a new target."""
    largest_card: int
    farthest_target: int
    whole_size: int
    fraction_size: int
    size: int
    """Sub-hands of up to this many cards have tables: one of the two above."""
    taken: Array[int]
    """How many nodes, words and octaves. Threads share these."""
    octaves: Array[Index]
    """For a table in rough order of size, the node at which each power of two ends."""
    words: Array[int]
    """A Bloom filter. Most lookups miss, and it turns them away at the cost of one small read."""
    heads: Array[Index]
    """For each bucket, its first node."""
    links: Array[Index]
    """For each node, the next one in its bucket."""


@struct
class Find(Structure):
    """A step that will join the table being filled. A numeral's `left` is its place in the list."""

    num: Integer
    den: Integer
    left: Index
    right: Index
    node: Index
    op: Byte
    wider: Byte


@struct
class Goal(Structure):
    """What some cards must make, so that `known op this` or `this op known` meets the parent."""

    num: Integer
    den: Integer
    parent: Index
    known: Index
    mask: Index
    op: Byte
    known_first: bool
    budget: Short
    """The most that its operators beyond the four may cost."""


@struct
class Failure(Structure):
    num: Integer
    den: Integer
    tag: int


@struct
class Backtracking(Structure):
    goals: Array[Goal]
    proposals: Array[Index]
    failures: Array[Failure]
    """Goals that were not met. A newer one may push out an older."""
    spared: int
    """A bit for each operator that this pass leaves out."""
    most_known: int
    """The most cards on the known side of a split, in this pass."""
    promising: int
    """What sifting has left to try."""
    found: int


@struct
class Sieve(Structure):
    """The next rows that may be solvable, up to `end`. The one in hand is `rows[at]`."""

    end: int
    rows: Array[int]
    at: int
    leaves: Array[float]
    """At [card, row], with the target after the cards."""
    splits: Array[int]


@struct
class Sweep(Structure):
    lowest: int
    made: Array[Byte]
    """At [target - lowest], 0 while that target waits. The last entry takes all other values."""
    indexes: Array[Index]
    """At [target - lowest], its place in the row."""
    landings: Array[Index]
    low: int
    high: int
    """No entry of `made` outside these two is waiting."""
    always: bool
    """Whether no target is ever searched for, so that tables need no index."""
    marking: bool
    """Whether targets are only marked as made, and get no solution."""
    marked_size: int
    """Splits with no larger side than this have been marked already."""
    unsolved: int
    answers: Array[Index]
    least_missing: Array[Shared]


@struct
class Subtotal(Structure):
    num: Integer
    den: Integer
    cards: int


@struct
class Cores(Structure):
    nodes: Nodes
    slots: Array[Index]
    """A hash table of `nodes`, counted from 1, and never more than half full."""
    remembered: Array[int]
    """For each node of the tables, `epoch` + its core. Anything lower is out of date."""
    epoch: int
    choices: Array[Subtotal]


@struct
class BestOfClass(Structure):
    """The simplest solution so far of one class."""

    key: int
    start: int
    """Its first letters."""
    text: Index
    node: Index
    core: Index


@struct
class Ranking(Structure):
    entries: Array[BestOfClass]
    entry_of: Array[Index]
    """At [core], its entry, if that entry agrees."""
    order: Array[Index]
    text: Array[Byte]
    must_subtract: bool


@struct
class Answers(Structure):
    """A row for each puzzle, laid out as Arrow lays out columns."""

    verdicts_alone: bool
    """Whether only `counts` is wanted."""
    text: Array[Byte]
    offsets: Array[Index]
    counts: Array[Index]
    """How many solutions it has; 1 if just one is wanted."""
    needs_fraction: Array[bool]
    difficulty: Array[float]


@struct
class Facts(Structure):
    peak: float
    n_add: Index
    n_sub: Index
    n_mul: Index
    n_div: Index
    uses_fraction: bool


@struct
class Solutions(Structure):
    """A row for each solution."""

    text: Array[Byte]
    offsets: Array[Index]
    facts: Array[Facts]
    complete: int
    """How many belong to hands that are finished."""
    enough: int
    """Once there are so many, the kernel returns."""


@struct
class Work(Structure):
    row: Shared
    """Where a kernel is. If it halts, it can be called again to do this row over."""
    stop: Shared
    thread: int
    threads: int
    declined: bool
    """The row in hand has numbers too large to sort its solutions by."""
    arithmetic: StepRules
    puzzles: Puzzles
    hand: HandInPlay
    nodes: Nodes
    members: Array[RunMember]
    tables: Tables
    ample: int
    """The most finds for which room is asked before they are found."""
    finds: Array[Find]
    slots: Array[Index]
    """A hash table of `finds`, counted from 1."""
    sieve: Sieve
    search: Backtracking
    sweep: Sweep
    cores: Cores
    ranking: Ranking
    answers: Answers
    solutions: Solutions


@inline
def heed(work: Work) -> None:
    """Halt if told to. No loop runs long without this."""
    if work.stop:
        raise HaltError
