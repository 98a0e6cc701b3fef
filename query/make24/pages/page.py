"""Fills a template, and puts the page in place."""

from pathlib import Path

import jinja2

from make24.files.writing import require_free
from make24.pages.wording import counted, percent, printed
from make24.storage.locations import PathText, absolute
from make24_engine.builder.disk import write_atomically
from make24_engine.errors import InputError

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("make24.pages"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {
    "counted": counted,
    "percent": percent,
    "printed": printed,
    "thousands": "{:,}".format,
}


def page_path(file: PathText, *, force: bool) -> Path:
    """Where a page is to go, once it is known that it may."""
    path = absolute(file)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"The page is HTML, so give a name that ends in .html, not {path.name!r}. "
            "For a PDF, print the page from a browser."
        )
    require_free(path, force=force)
    return path


def write_page(path: Path, template: str, *, force: bool, **values: object) -> Path:
    # A title can hold bytes that the terminal could not decode.
    html = _TEMPLATES.get_template(template).render(values).encode(errors="replace").decode()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # The queries took a while, and a file may have appeared since.
        write_atomically(page_path(path, force=force), html)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Write it elsewhere.") from None
    return path
