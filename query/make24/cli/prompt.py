"""Typing in the shell: where a query ends, completion and history. It alone has prompt_toolkit."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import platformdirs
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import is_searching
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from make24.cli.output import say
from make24.storage.duck import duckdb
from make24.storage.views import identifier

_COMMENT = re.compile(r"--[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_NAME = re.compile(r"(?:(\w+)\.)?(\w*)\Z")


class Vocabulary(NamedTuple):
    """What Tab completes."""

    commands: Sequence[str]
    views: Mapping[str, Iterable[str]]
    """Each with its columns. The view of an attached database is `schema.view`."""
    functions: Sequence[str]
    keywords: Sequence[str]


class Queries(NamedTuple):
    finished: list[str]
    rest: str
    """What follows the last semicolon, but for comments."""


def split_queries(text: str) -> Queries:
    """
    >>> split_queries("select 'é;';; from hands -- ;")
    Queries(finished=["select 'é;'"], rest='from hands')
    """
    data = text.encode(errors="replace")  # DuckDB gives the places of tokens in bytes.
    pieces, start = [], 0
    for place, _ in duckdb.tokenize(data.decode()):
        if data.startswith(b";", place):
            pieces.append(data[start:place].decode())
            start = place + 1
    finished = [piece for piece in pieces if _without_comments(piece)]
    return Queries(finished, _without_comments(data[start:].decode()))


def _without_comments(text: str) -> str:
    return _COMMENT.sub("", text).strip()


class SqlPrompt:
    def __init__(self, name: str, vocabulary: Vocabulary) -> None:
        self._session: PromptSession[str] = PromptSession(
            f"{name}> ",
            multiline=True,
            prompt_continuation=lambda width, *_: "...> ".rjust(width),
            key_bindings=_keys(),
            history=_history(),
            completer=NameCompleter(vocabulary),
            complete_while_typing=False,
        )

    def read(self) -> str:
        """Whole queries, or a dot command. Ctrl-C gives no text, and Ctrl-D gives `.quit`."""
        try:
            entry = self._session.prompt(handle_sigint=False).strip()
        except EOFError:
            return ".quit"
        return entry.rstrip("; ") if entry.startswith(".") else entry


def _keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter", filter=~is_searching)
    def run_or_go_on(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.text.lstrip().startswith(".") or not split_queries(buffer.text).rest:
            buffer.validate_and_handle()
        else:
            buffer.newline(copy_margin=False)

    @keys.add("c-c", filter=~is_searching)
    def drop(event: KeyPressEvent) -> None:
        event.app.exit(result="", style="class:aborting")

    return keys


def _history() -> History:
    path = platformdirs.user_state_path("make24", appauthor=False) / "sql_history"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.open("ab").close()
    except OSError as error:
        say(f"The history will not be kept. Cannot write {path}: {error.strerror}.")
        return InMemoryHistory()
    return FileHistory(str(path))


class NameCompleter(Completer):
    """Offers views first, then columns, keywords and functions."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def get_completions(self, document: Document, _event: CompleteEvent) -> Iterator[Completion]:
        before = document.text_before_cursor.lstrip()
        if re.fullmatch(r"\.\w*", before):
            typed, names = before, dict.fromkeys(self._vocabulary.commands, "command")
        else:
            last_name = _LAST_NAME.search(before)
            assert last_name, "The pattern matches the end of any text."
            owner, typed = last_name.groups()
            names = self._names_in(owner) if owner else self._all_names()
        for name, kind in names.items():
            if name.lower().startswith(typed.lower()):
                text = identifier(name) if kind == "column" and not name.isidentifier() else name
                yield Completion(text, -len(typed), display_meta=kind)

    def _all_names(self) -> dict[str, str]:
        vocabulary = self._vocabulary
        names = dict.fromkeys(vocabulary.views, "view") | self._columns(vocabulary.views)
        for keyword in vocabulary.keywords:
            names.setdefault(keyword, "keyword")
        for function in sorted(vocabulary.functions):
            if function[0].isalpha():
                names.setdefault(function, "function")
        return names

    def _names_in(self, owner: str) -> dict[str, str]:
        """What may follow a dot: a schema's views, a view's columns, or for an alias, any."""
        views, owner = self._vocabulary.views, owner.lower()
        prefix = f"{owner}."
        if in_schema := [view[len(prefix) :] for view in views if view.lower().startswith(prefix)]:
            return dict.fromkeys(in_schema, "view")
        return self._columns([view for view in views if view.lower() == owner] or views)

    def _columns(self, views: Iterable[str]) -> dict[str, str]:
        return {column: "column" for view in views for column in self._vocabulary.views[view]}
