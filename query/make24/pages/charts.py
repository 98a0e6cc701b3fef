"""The report's charts. They hold numbers and fixed words alone, never a user's text."""

import io
from base64 import b64encode
from collections.abc import Callable
from itertools import count, pairwise
from typing import TypeVar

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from make24.analysis.statistics import Tally
from make24.pages.findings import DIFFICULTY_BIN, Bins, Difficulties, PairShares, Series
from make24.pages.wording import number_text, percent
from make24_engine.game.difficulty import LEVEL_BOUNDS

Data = TypeVar("Data")

_BLUE, _INK, _GREY, _PALE = "#2b6ca3", "#1c2430", "#5b6675", "#e3e7ec"
_STYLE = {
    "figure.figsize": (8, 2.9),
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "text.color": _INK,
    "axes.axisbelow": True,
    "axes.edgecolor": _GREY,
    "axes.labelcolor": _GREY,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.color": _PALE,
    "xtick.color": _GREY,
    "ytick.color": _GREY,
    "ytick.major.size": 0,
    "savefig.dpi": 140,
    # With a fixed salt, the same numbers give the same bytes.
    "svg.hashsalt": "make24",
}
_MOST_SEPARATE_BARS = 100
_MOST_LABELLED_BARS = 20
_MOST_LABELLED_CARDS = 16
_MOST_SHAPES = 12


def picture(chart: Callable[[Axes, Data], None], data: Data, format: str = "svg") -> bytes:
    """Draw a chart, whatever the user's own matplotlib settings are."""
    with matplotlib.style.context(["default", _STYLE]), io.BytesIO() as file:
        figure = Figure()
        chart(figure.add_subplot(), data)
        unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(file, format=format, metadata=unsigned)
        return file.getvalue()


def address(chart: Callable[[Axes, Data], None], data: Data) -> str:
    """For an <img>: an address that holds the picture itself."""
    return f"data:image/svg+xml;base64,{b64encode(picture(chart, data)).decode()}"


def targets(axes: Axes, series: Series) -> None:
    _bars(axes, series)
    axes.set(xlabel="Target", ylabel="Hands that make it")
    axes.set_ylim(0, 1 if max(series.heights) > 0.5 else None)
    axes.yaxis.set_major_formatter(FuncFormatter(_percent))


def solution_counts(axes: Axes, series: Series) -> None:
    _bars(axes, series)
    axes.set_xlabel("Distinct solutions")
    _count_puzzles(axes)
    if len(series.heights) <= _MOST_LABELLED_BARS:
        for place, height in enumerate(series.heights):
            _label(axes, f"{height:,}", place, height)


def difficulty(axes: Axes, spread: Difficulties) -> None:
    middles = [(index + 0.5) * DIFFICULTY_BIN for index in spread.puzzles]
    axes.bar(middles, list(spread.puzzles.values()), width=0.85 * DIFFICULTY_BIN, color=_BLUE)
    axes.set(xlabel="Difficulty", xlim=(0, 100), xticks=range(0, 101, 10))
    _count_puzzles(axes)
    for bound in LEVEL_BOUNDS:
        axes.axvline(bound, color=_INK, linewidth=0.8, linestyle="--")
    spans = pairwise([0, *LEVEL_BOUNDS, 100])
    for (level, puzzles), (low, high) in zip(spread.levels.items(), spans, strict=True):
        _label(axes, f"{level}: {puzzles:,}", (low + high) / 2, axes.get_ylim()[1])


def pairs(axes: Axes, found: PairShares) -> None:
    size = len(found.bins.starts)
    grid = np.full((size, size), np.nan)
    for (low, high), share in found.shares.items():
        grid[low, high] = grid[high, low] = share
    least, most = min(found.shares.values()), max(found.shares.values())
    if least == most:
        least, most = 0, 1
    image = axes.imshow(
        grid, cmap="YlGnBu", vmin=least, vmax=most, origin="lower", interpolation="nearest"
    )
    figure = axes.figure
    assert isinstance(figure, Figure)
    figure.set_size_inches(5.8, 4.9)
    scale = figure.colorbar(image, format=FuncFormatter(_percent), shrink=0.8, label="Solvable")
    scale.ax.spines[:].set_visible(False)
    axes.set(aspect="auto", xlabel="One card", ylabel="Another card in the hand")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    for axis in (axes.xaxis, axes.yaxis):
        _mark(axis, found.bins, room=64)
    if size <= _MOST_LABELLED_CARDS:
        _label_cells(axes, found, dark_from=least + 0.52 * (most - least))


def rescues(axes: Axes, tally: Tally) -> None:
    _named_bars(axes, tally, list(tally.counts), "Puzzles rescued")
    # The last bar is for the puzzles that nothing rescues.
    axes.patches[-1].set_color(_GREY)


def misses(axes: Axes, tally: Tally) -> None:
    _named_bars(axes, tally, list(tally.counts), "Puzzles")
    axes.set_ylabel("Missed by")


def shapes(axes: Axes, tally: Tally) -> None:
    _named_bars(axes, tally, list(tally.counts)[:_MOST_SHAPES], "Solutions")
    axes.tick_params(axis="y", labelfontfamily="monospace")


def _named_bars(axes: Axes, tally: Tally, names: list[str], unit: str) -> None:
    """A bar a line, each with its count and its share."""
    counts = [tally.counts[name] for name in names]
    bars = axes.barh(range(len(names)), counts, height=0.75, color=_BLUE, tick_label=names)
    labels = [f"{count:,} ({percent(count / max(tally.examined, 1))})" for count in counts]
    axes.bar_label(bars, labels, padding=4, fontsize=8)
    axes.set(xlim=(0, 1.2 * max(1, *counts)), ylim=(len(names) - 0.4, -0.6))
    axes.set_xlabel(f"{unit}, in a sample of {tally.examined:,}" if tally.is_sample else unit)
    axes.grid(axis="x")
    _mark_counts(axes.xaxis)
    figure = axes.figure
    assert isinstance(figure, Figure)
    figure.set_figheight(0.6 + 0.18 * len(names))


def _label_cells(axes: Axes, found: PairShares, *, dark_from: float) -> None:
    for (low, high), share in found.shares.items():
        # Rounding must not turn "nearly all" into 100, or "a few" into 0.
        shown = share if share in (0, 1) else min(max(share, 0.01), 0.99)
        color = "white" if share > dark_from else _INK
        cells = [(low, high)] if low == high else [(low, high), (high, low)]
        for x, y in cells:
            axes.text(x, y, f"{shown * 100:.0f}", color=color, fontsize=8, ha="center", va="center")


def _bars(axes: Axes, series: Series) -> None:
    """Evenly spaced bars, even where their numbers are not."""
    bars = len(series.heights)
    if bars <= _MOST_SEPARATE_BARS:
        axes.bar(range(bars), series.heights, width=0.8, color=_BLUE)
    else:
        axes.stairs(series.heights, np.arange(bars + 1) - 0.5, fill=True, color=_BLUE)
    margin = 0.6 + max(8 - bars, 0) / 2
    axes.set_xlim(-margin, bars - 1 + margin)
    axes.grid(axis="y")
    _mark(axes.xaxis, series.bins, room=100)


def _count_puzzles(axes: Axes) -> None:
    axes.set(ylabel="Puzzles", ymargin=0.12)
    axes.grid(axis="y", visible=True)
    _mark_counts(axes.yaxis)


def _mark_counts(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axis.set_major_formatter("{x:,.0f}")


def _label(axes: Axes, text: str, x: float, y: float) -> None:
    axes.annotate(text, (x, y), (0, 3), textcoords="offset points", ha="center", fontsize=8)


def _percent(share: float, _place: int) -> str:
    return f"{share * 100:g}%"


def _mark(axis: Axis, bins: Bins, *, room: int) -> None:
    """Label as many bins as fit in `room` characters, at round numbers where there are such."""
    labels = [number_text(start) for start in bins.starts]
    needed = len(labels) * (max(map(len, labels)) + 1.5)
    if len(labels) <= _MOST_LABELLED_BARS:
        # A short list can jump, as in 10, 25, 50, so every bin gets its label.
        upright = axis is axis.axes.xaxis and needed > room
        axis.set_ticks(range(len(labels)), labels, rotation=90 if upright else 0)
        return
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if needed / step <= room)
    first = -bins.starts[0] % step if bins.width == 1 else 0
    axis.set_ticks(range(first, len(labels), step), labels[first::step])
