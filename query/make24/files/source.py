"""A file's bytes and lines, within the limits."""

import codecs
import gzip
import io
import os
import re
import sys
import zlib
from itertools import takewhile
from typing import BinaryIO

from make24.storage.locations import PathText, absolute
from make24_engine.errors import InputError
from make24_engine.sizes import bytes_text

STANDARD_INPUT = "-"
MAX_BYTES = 10**9
MAX_ROWS = 5_000_000

_CHUNK_BYTES = 2**20
# Round the data: Markdown's fences, comments, Excel's hint of the delimiter, DOS's end mark.
_WRAPPING = re.compile(r'|```\w*|(#|//) [^,;\t|]*|"?sep=.?"?|\x1a')
# UTF-32 comes first, as its mark begins with that of UTF-16.
_MARKS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
}


def read_bytes(file: PathText) -> bytes:
    """All of a file or of standard input, unpacked if it is gzipped."""
    try:
        if file == STANDARD_INPUT:
            data = _drained(sys.stdin.buffer)
        else:
            with absolute(file).open("rb") as stream:
                check_size(os.fstat(stream.fileno()).st_size)
                data = _drained(stream)
        return _drained(gzip.GzipFile(fileobj=io.BytesIO(data))) if _is_gzip(data) else data
    except FileNotFoundError:
        raise InputError("There is no such file.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{getattr(error, 'strerror', None) or error}.") from None


def text_of(data: bytes, encoding: str | None = None) -> str:
    """In any usual encoding."""
    return data.decode(encoding or _encoding(data), "replace")


def lines_of(data: bytes, encoding: str | None = None) -> list[str]:
    r"""The lines of text in any usual encoding, each with its ending. Wrapping is left blank.

    >>> lines_of("3♠ 8♥\r4 6".encode("utf-16"))
    ['3♠ 8♥\r', '4 6']
    """
    encoding = encoding or _encoding(data)
    if encoding in ("utf-8-sig", "cp1252") and data[:1000].count(0) > 2:
        raise InputError("It is not text, Parquet or a workbook. Save it as CSV.")
    # Indented JSON spends many lines on a row, and is counted once it is parsed.
    check_rows(data.count(b"\n") - data.count(b"\n ") - data.count(b"\n\t") - 1)
    lines = io.TextIOWrapper(io.BytesIO(data), encoding, "replace", newline="").readlines()
    for edge in range(len(lines)), reversed(range(len(lines))):
        for place in takewhile(lambda place: _WRAPPING.fullmatch(lines[place].strip()), edge):
            lines[place] = "\n"
    return lines


def read_text(file: PathText, encoding: str | None = None) -> str:
    """All of a text file, or of standard input for `-`."""
    return text_of(read_bytes(file), encoding)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"It is too large: the limit is {bytes_text(MAX_BYTES)}. Split it up.")


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"It is too large: the limit is {MAX_ROWS:,} rows. Split it up.")


def _is_gzip(data: bytes) -> bool:
    return data.startswith(b"\x1f\x8b")


def _drained(stream: BinaryIO | gzip.GzipFile) -> bytes:
    """A pipe does not say how long it is, so it is measured as it comes."""
    data = io.BytesIO()
    while chunk := stream.read(_CHUNK_BYTES):
        data.write(chunk)
        check_size(data.tell())
    return data.getvalue()


def _encoding(data: bytes) -> str:
    for marks, encoding in _MARKS.items():
        if data.startswith(marks):
            return encoding
    # With no mark, UTF-16 shows in the zero that goes with each ASCII character.
    even, odd = data[0:64:2], data[1:64:2]
    for text, zeros, encoding in (even, odd, "utf-16-le"), (odd, even, "utf-16-be"):
        if 0 not in text and zeros.count(0) > len(zeros) / 2:
            return encoding
    # One damaged byte must not garble the rest, so Windows' code page is only for a file that
    # has nothing of UTF-8 beyond ASCII.
    legacy = not data.isascii() and data.decode("utf-8", "ignore").isascii()
    return "cp1252" if legacy else "utf-8-sig"
