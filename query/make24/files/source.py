"""A file's bytes, its encoding and its lines. No more of it is in memory than is being read."""

import gzip
import io
import json
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import chain, islice
from typing import IO, TypeAlias, TypeVar

from make24.files.paths import PathText, absolute
from make24_engine.errors import InputError
from make24_engine.sizes import bytes_text

STANDARD_INPUT = "-"
MAX_BYTES = 10**9
"""The limit on what must be read whole: a JSON document, a workbook, or a text."""
OPENING_ROWS = 50
"""A file is judged from this many rows, and its header must be among them."""

Tell: TypeAlias = Callable[[str], None]
"""Takes a note for the user, of what was assumed in reading."""
_Item = TypeVar("_Item")
_CHUNK = 2**20
_SAMPLE_BYTES = 2**16
_WRAPPING = re.compile(r'\s*+(|```\w*|(#|//) [^,;\t|]*+|"?sep=.?"?|\x1a)\s*+')
# The likeliest come first. A file of puzzles has little text, so each one more adds to the doubt.
_CODE_PAGES = {
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250",
    "gb18030": "GB18030",
    "cp950": "Big5",
    "cp932": "Shift-JIS",
}
# What such a file holds beyond ASCII: a lone sign, Chinese for a puzzle, or an accent in a name.
_EXPECTED = re.compile(
    r"(?<![^\0-\x7f])[×÷−–—√’”…\xa0](?![^\0-\x7f])"
    r"|[，、。；：（）＋－＊／＝０-９　题題目数數字标標答案牌问問加减減乘除等于於无無解]"
    r"|(?<=[A-Za-z][a-z])[À-ž]|(?<![^\0-\x7f])[À-ž](?=[a-z])"
)


class _BorrowingReader(io.TextIOWrapper):
    def close(self) -> None:
        """The bytes stay open, as they may be read again."""


@contextmanager
def opened(file: PathText) -> Iterator[IO[bytes]]:
    """A file, or standard input, unpacked if it is gzipped. It can be read again from its start."""
    try:
        with ExitStack() as stack:
            stream: IO[bytes] = sys.stdin.buffer
            if file != STANDARD_INPUT:
                stream = stack.enter_context(absolute(file).open("rb"))
            if file == STANDARD_INPUT or not stream.seekable():
                copy = stack.enter_context(tempfile.SpooledTemporaryFile(16 * _CHUNK))
                shutil.copyfileobj(stream, copy, _CHUNK)
                stream = copy
            if start_of(stream).startswith(b"\x1f\x8b"):
                stream = stack.enter_context(gzip.GzipFile(fileobj=stream, mode="rb"))  # type: ignore[arg-type]
            yield stream
    except FileNotFoundError:
        raise InputError("There is no such file.") from None
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise InputError(f"{getattr(error, 'strerror', None) or error}.") from None


def start_of(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    start = stream.read(1000)
    stream.seek(0)
    return start


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"It is too large: the limit is {bytes_text(MAX_BYTES)}. CSV, JSON Lines and Parquet "
            f"have none."
        )


def teller(name: str, notes: list[str]) -> Tell:
    """Each note names its file. The cache sees that none is told twice."""
    return cache(lambda note: notes.append(f"{name}: {note}"))


def piped_text(encoding: str | None, notes: list[str], *, unless_unicode: bool = False) -> str:
    """All of standard input. With `unless_unicode`, the encoding only takes a guess's place."""
    with opened(STANDARD_INPUT) as stream:
        if unless_unicode and _unicode(stream):
            encoding = None
        return joined(lines_of(stream, encoding, teller("standard input", notes)))


def joined(lines: Iterable[str]) -> str:
    text = io.StringIO()
    for line in lines:
        text.write(line)
        check_size(text.tell())
    return text.getvalue()


def lines_of(stream: IO[bytes], encoding: str | None, tell: Tell) -> Iterator[str]:
    r"""The lines of a text, each with its ending.

    >>> list(lines_of(io.BytesIO("3♠ 8♥\r4 6".encode("utf-16")), None, print))
    ['3♠ 8♥\r', '4 6']
    """
    if not (encoding := encoding or _unicode(stream)):
        encoding = _guessed(stream)
        name = _CODE_PAGES.get(encoding, encoding)
        tell(f"Its encoding is guessed to be {name}. If it is not, give --encoding.")
    try:
        reader = _BorrowingReader(stream, encoding, "replace", newline="")
    except LookupError:
        raise InputError(f"--encoding {encoding} is unknown. Try utf-8 or gbk.") from None
    is_sound = True
    for number, line in enumerate(iter(partial(reader.readline, MAX_BYTES + 1), ""), 1):
        check_size(len(line))
        if not line.isascii():
            # Files that were joined end to end each bring their byte-order mark.
            line = line.removeprefix("\ufeff")
            if is_sound and "\ufffd" in line:
                is_sound = False
                tell(
                    f"Line {number} has \ufffd for a character that was lost, and later ones may "
                    f"too. If the text is not {encoding}, give --encoding."
                )
        yield line


def peeked(items: Iterable[_Item], size: int = OPENING_ROWS) -> tuple[list[_Item], Iterator[_Item]]:
    """The first few, and all."""
    items = iter(items)
    head = list(islice(items, size))
    return head, chain(head, items)


def mostly(truths: Iterable[bool]) -> bool:
    """Whether at least half of them are true."""
    votes = list(truths)
    return 2 * sum(votes) >= len(votes)


def is_wrapping(line: str) -> bool:
    """A blank line, Markdown's fence, a comment, Excel's hint of the delimiter, or DOS's end."""
    return _WRAPPING.fullmatch(line) is not None


def _unicode(stream: IO[bytes]) -> str | None:
    """The encoding, if it needs no guess: it has a byte-order mark, or it is UTF-8."""
    start = start_of(stream)
    if (marked := json.detect_encoding(start)) in ("utf-8-sig", "utf-16", "utf-32"):
        return marked
    # One damaged byte must not garble the other rows.
    runs = re.findall(rb"[\x80-\xff]+", _parts_beyond_ascii(stream))
    is_utf8 = mostly(run.decode(errors="ignore").encode() == run for run in runs)
    return "utf-8" if is_utf8 and start.count(0) < 3 else None


def _guessed(stream: IO[bytes]) -> str:
    """The library chooses, but a few signs are too little for it, so they narrow its choice."""
    from charset_normalizer import from_bytes

    if (start := start_of(stream)).count(0) >= 3:
        # In UTF-16, a zero goes with each ASCII character.
        first, second = start[0:64:2], start[1:64:2]
        if 2 * abs(first.count(0) - second.count(0)) <= len(first):
            raise InputError("It is not text, Parquet or a workbook. Save it as CSV.")
        return "utf-16-be" if first.count(0) > second.count(0) else "utf-16-le"
    sample = _parts_beyond_ascii(stream)
    fits = {each: _fit(sample.decode(each, "replace")) for each in _CODE_PAGES}
    choices = [each for each in fits if fits[each] == max(fits.values())]
    merits = {
        each: (-match.chaos, match.multi_byte_usage)
        for match in from_bytes(sample, cp_isolation=choices)
        for each in match.could_be_from_charset
    }
    # Its own first choice would go by language too, and take Hélène for Hélčne.
    return max(choices, key=lambda each: merits.get(each, ()))


def _fit(text: str) -> tuple[int, float]:
    beyond_ascii = len(re.findall(r"[^\0-\x7f]", text))
    return -text.count("\ufffd"), len(_EXPECTED.findall(text)) / beyond_ascii


def _parts_beyond_ascii(stream: IO[bytes]) -> bytes:
    """The first stretches of lines that show the encoding, however far down they are."""
    sample = b""
    while len(sample) < _SAMPLE_BYTES and (part := stream.read(1000) + stream.readline(_CHUNK)):
        if not part.isascii():
            sample += part
    stream.seek(0)
    return sample
