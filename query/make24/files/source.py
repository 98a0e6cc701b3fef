"""A file's bytes, its encoding and its lines. No more of it is in memory than is being read."""

import codecs
import gzip
import io
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from typing import IO

from make24.files.paths import PathText, absolute
from make24_engine.errors import InputError
from make24_engine.sizes import bytes_text

STANDARD_INPUT = "-"
MAX_BYTES = 10**9
"""The limit on what must be read whole: a JSON document, a workbook, or a text."""
LONGEST_ROW = 2**26

_CHUNK = 2**20
_SAMPLE_BYTES = 2**16
# Lines that may stand before or after the data: blank ones, Markdown's fences, comments, Excel's
# hint of the delimiter, and DOS's end mark.
_WRAPPING = re.compile(r'|```\w*|(#|//) [^,;\t|]*|"?sep=.?"?|\x1a')
# UTF-32 comes first, as its mark begins with that of UTF-16.
_MARKS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
    (codecs.BOM_UTF8,): "utf-8-sig",
}
_CODE_PAGES = {
    "cp1252": "Windows-1252",
    "gb18030": "GB18030",
    "cp950": "Big5",
    "cp932": "Shift-JIS",
}
# The characters beyond ASCII that a file of puzzles is likely to hold. There are often too few for
# a detector, so the encoding that yields most of these is chosen.
_EXPECTED = re.compile(
    r"[×÷−–—√’“”…\xa0，、。；：（）＋－＊／＝０-９　]"
    r"|[题題目数數字标標答案牌加减減乘除等于於无無解问問]"
    r"|(?<=[A-Za-z])[À-ÿ](?![^\0-\x7f])|(?<![^\0-\x7f])[À-ÿ](?=[a-z])"
)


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
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{getattr(error, 'strerror', None) or error}.") from None


def start_of(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    start = stream.read(1000)
    stream.seek(0)
    return start


def whole(stream: IO[bytes]) -> bytes:
    data = io.BytesIO()
    while chunk := stream.read(_CHUNK):
        data.write(chunk)
        check_size(data.tell())
    return data.getvalue()


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"It is too large: the limit is {bytes_text(MAX_BYTES)}. CSV, JSON Lines and Parquet "
            f"have none."
        )


def read_text(file: PathText, encoding: str | None = None) -> str:
    """All of a text file, or of standard input for `-`."""
    require_encoding(encoding)
    with opened(file) as stream:
        encoding = encoding or _encoding(stream, [])
        return whole(stream).decode(encoding, "replace")


def read_unicode_or(file: PathText, encoding: str | None) -> str:
    """`read_text`, where the encoding may be meant for another file, so sound Unicode wins."""
    with opened(file) as stream:
        detected = _encoding(stream, [])
        data = whole(stream)
    if detected.startswith("utf"):
        with suppress(UnicodeDecodeError):
            return data.decode(detected)
    require_encoding(encoding)
    return data.decode(encoding or detected, "replace")


def require_encoding(encoding: str | None) -> None:
    try:
        "a".encode(encoding or "ascii")
    except LookupError:
        raise InputError(f"--encoding {encoding} is unknown. Try utf-8 or gbk.") from None


def lines_of(stream: IO[bytes], encoding: str | None, notes: list[str]) -> Iterator[str]:
    r"""The lines of text in any usual encoding, each with its ending. Wrapping is left blank.

    >>> list(lines_of(io.BytesIO("3♠ 8♥\r4 6".encode("utf-16")), None, []))
    ['3♠ 8♥\r', '4 6']
    """
    require_encoding(encoding)
    encoding = encoding or _encoding(stream, notes)
    if (
        not codecs.lookup(encoding).name.startswith(("utf-16", "utf-32"))
        and start_of(stream).count(0) > 2
    ):
        raise InputError("It is not text, Parquet or a workbook. Save it as CSV.")
    return chain.from_iterable(_chunks(stream, encoding))


def _chunks(stream: IO[bytes], encoding: str) -> Iterator[list[str]]:
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    begun = False
    rest = [""]  # The pieces of a line that has not ended yet.
    held: list[str] = []  # Lines that are wrapping, unless more data comes after them.
    while True:
        data = stream.read(_CHUNK)
        rest.append(decoder.decode(data, final=not data))
        if data and "\n" not in rest[-1] and "\r" not in rest[-1]:
            # One line may be a whole JSON document.
            check_size(len(rest) * _CHUNK)
            continue
        text = "".join(rest) if begun else "".join(rest).removeprefix("\ufeff")
        lines = io.StringIO(text, newline="").readlines()
        rest = [lines.pop() if data and lines else ""]
        end = 0 if text.isspace() else len(lines)
        while end and _is_wrapping(lines[end - 1]):
            end -= 1
        if end:
            lines = held + lines
            end += len(held)
            held = []
            start = (
                0 if begun else next(at for at, line in enumerate(lines) if not _is_wrapping(line))
            )
            yield ["\n"] * start + lines[start:end]
            begun = True
        held += ["\n"] * len(lines) if text.isspace() else lines[end:]
        if not data:
            return


def _is_wrapping(line: str) -> bool:
    return bool(_WRAPPING.fullmatch(line.strip()))


def _encoding(stream: IO[bytes], notes: list[str]) -> str:
    start = start_of(stream)
    for marks, encoding in _MARKS.items():
        if start.startswith(marks):
            return encoding
    # With no mark, UTF-16 shows in the zero that goes with each ASCII character.
    even, odd = start[0:64:2], start[1:64:2]
    for text, zeros, encoding in (even, odd, "utf-16-le"), (odd, even, "utf-16-be"):
        if 0 not in text and zeros.count(0) > len(zeros) / 2:
            return encoding
    sample = _beyond_ascii(stream)
    # One damaged byte must not garble the rest, and other encodings pass for UTF-8 only by chance.
    as_utf8 = sample.decode("utf-8", "replace")
    decoded = len(re.findall(r"[^\0-\x7f\ufffd]", as_utf8))
    damaged = as_utf8.count("\ufffd")
    if decoded >= damaged and _fits_utf8(sample, as_utf8):
        return "utf-8"
    encoding, sure = _code_page(sample)
    if encoding != "cp1252" or not sure:
        notes.append(f"It is read as {_CODE_PAGES[encoding]}. If it is not that, give --encoding.")
    return encoding


def _fits_utf8(sample: bytes, text: str) -> bool:
    """False if it is damaged as UTF-8 but reads perfectly in a code page, as 目标 in GBK does."""
    others = (_share_expected(sample.decode(name, "replace")) for name in _CODE_PAGES)
    return "\ufffd" not in text or max(others) < 1


def _beyond_ascii(stream: IO[bytes]) -> bytes:
    """The first lines that are not plain ASCII."""
    sample = b""
    while len(sample) < _SAMPLE_BYTES and (chunk := stream.read(_CHUNK) + stream.readline(_CHUNK)):
        if not chunk.isascii():
            sample += b"".join(
                line for line in chunk.splitlines(keepends=True) if not line.isascii()
            )
    stream.seek(0)
    line_end = sample.find(b"\n", _SAMPLE_BYTES)
    return sample if line_end == -1 else sample[: line_end + 1]


def _code_page(sample: bytes) -> tuple[str, bool]:
    """The likeliest, and whether it leaves no doubt."""
    shares = {}
    for encoding in _CODE_PAGES:
        with suppress(UnicodeDecodeError):
            shares[encoding] = _share_expected(sample.decode(encoding))
    best = [encoding for encoding, share in shares.items() if share == max(shares.values())]
    if len(best) > 1:
        from charset_normalizer import from_bytes

        if match := from_bytes(sample, cp_isolation=best).best():
            return codecs.lookup(match.encoding).name, False
    return (best[0], shares[best[0]] == 1) if best else ("cp1252", False)


def _share_expected(text: str) -> float:
    return len(_EXPECTED.findall(text)) / max(len(re.findall(r"[^\0-\x7f]", text)), 1)
