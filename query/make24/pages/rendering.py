"""Fills a template, and puts the page in place."""

from pathlib import Path

import jinja2

from make24.files.paths import PathText, absolute
from make24.files.writing import require_free, write_text
from make24.pages.wording import counted, number_text, percent, school_step, school_text
from make24.storage.locations import require_outside_databases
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
    "number": number_text,
    "percent": percent,
    "printed": school_text,
    "step": school_step,
    "thousands": "{:,}".format,
}
_TEMPLATES.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}


def html_path(file: PathText, *, force: bool) -> Path:
    """Where a page is to go, once it is known that it may."""
    path = absolute(file)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"The page is HTML, so give a name that ends in .html, not {path.name!r}. "
            "For a PDF, print the page from a browser."
        )
    require_outside_databases(path)
    require_free(path, force=force)
    return path


def write_html(path: Path, template: str, *, force: bool, **values: object) -> Path:
    write_text(path, _TEMPLATES.get_template(template).render(values), force=force)
    return path
