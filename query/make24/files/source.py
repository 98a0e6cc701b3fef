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
_SAMPLE_WORDS = 200
_WRAPPING = re.compile(r'\s*+(|```\w*|(#|//) [^,;\t|]*+|"?sep=.?"?|\x1a)\s*+')
# Letters with a byte beyond ASCII among them. Half of a Chinese character may look like a letter.
_FOREIGN_WORD = re.compile(rb"(?<![@-\xff])[@-~]*+[\x80-\xff][@-\xff]*")
_MARKED = ("utf-8-sig", "utf-16", "utf-32")
_CERTAIN = ("utf-8", *_MARKED)
# A file of puzzles has little text, so each one more adds to the doubt.
_DETECTABLE = ("utf-8", "utf-16-le", "utf-16-be", "cp1252", "cp1250", "gb18030", "big5", "cp932")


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
        if unless_unicode and _detected(stream) in _CERTAIN:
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
    if not encoding:
        encoding = _detected(stream)
        if encoding not in _CERTAIN:
            tell(f"Its encoding is guessed to be {encoding}. If it is not, give --encoding.")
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


def _detected(stream: IO[bytes]) -> str:
    """A byte-order mark declares it. A few damaged bytes do not make UTF-8 something else."""
    sample = start_of(stream)
    if (declared := json.detect_encoding(sample)) in _MARKED:
        return declared
    # UTF-16 and binary files show in where their zeros stand.
    if is_text := sample.count(0) <= 2:
        words = _foreign_words(stream)
        if mostly("\ufffd" not in word.decode(errors="replace") for word in words):
            return "utf-8"
        sample = b"".join(dict.fromkeys(words))  # Repeats mislead.
    import chardet

    encoding = chardet.detect(sample, include_encodings=_DETECTABLE)["encoding"]
    if not (encoding or is_text):
        raise InputError("It is not text, Parquet or a workbook. Save it as CSV.")
    return encoding or "utf-8"


def _foreign_words(stream: IO[bytes]) -> list[bytes]:
    """The first words beyond ASCII, however far down, each as a line."""
    parts = iter(lambda: stream.read(2**13) + stream.readline(_CHUNK), b"")
    words = (word for part in parts if not part.isascii() for word in _FOREIGN_WORD.finditer(part))
    lines = [word[0] + b"\n" for word in islice(words, _SAMPLE_WORDS)]
    stream.seek(0)
    return lines
