"""Fills a template, and puts the page in place."""

import html
import re
from pathlib import Path
from typing import NamedTuple

import jinja2

from make24.files.paths import PathText, absolute
from make24.files.writing import require_free, write_text
from make24.pages.wording import DOT_ABOVE, number_text, percent, school_step, school_text
from make24.storage.locations import require_outside_databases
from make24_engine.errors import InputError
from make24_engine.sizes import counted


def _dotted_html(text: str) -> str:
    """The text, escaped, and marked so that recurring.css can draw each recurring digit's dot."""
    digit = rf'<span class="recurring">\2<span>{DOT_ABOVE}</span></span>'
    numeral = rf'<span class="numeral">\1{digit}</span>'
    return re.sub(rf"(\d*\.\d*)(\d){DOT_ABOVE}", numeral, html.escape(text))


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
    "dotted_html": _dotted_html,
    "number": number_text,
    "percent": percent,
    "printed": school_text,
    "step": school_step,
    "thousands": "{:,}".format,
}
_TEMPLATES.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}


class HtmlFile(NamedTuple):
    """Where a page is to go."""

    path: Path
    force: bool

    @classmethod
    def of(cls, file: PathText, *, force: bool) -> "HtmlFile":
        """Refuses a place where no page may go, before any work is done."""
        path = absolute(file)
        if path.suffix.lower() not in (".html", ".htm"):
            raise InputError(
                f"The page is HTML, so give a name that ends in .html, not {path.name!r}. "
                "For a PDF, print the page from a browser."
            )
        require_outside_databases(path)
        require_free(path, force=force)
        return cls(path, force)

    def write(self, template: str, **values: object) -> Path:
        write_text(self.path, _TEMPLATES.get_template(template).render(values), force=self.force)
        return self.path
