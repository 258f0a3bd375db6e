"""The rows in SQLite. Words and facets share one full-text index, so any search is one query of it.

The index is a cache. It is built again when its source changes, and takes in edits as they are made."""

import json
import sqlite3
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

from loops.browsing.rows import FACETS, BrowsedRow
from loops.review.edits import EditLog, RowEdit, RowKind
from toolchat.records import Tool

_LAYOUT = 1
_TABLES = """
create table facts (name text primary key, value);
create table tools (number integer primary key, definition text);
create table rows (number integer primary key, id text unique, alias text, parent text);
create table bodies (number integer primary key, made blob, shown blob, edit blob);
create table counts (kind text, facet text, value text, rows integer, primary key (kind, facet, value));
create virtual table search using fts5(words, facets, content='', tokenize='unicode61 remove_diacritics 2');
"""
_LATER = "create index by_alias on rows (alias); create index by_parent on rows (parent);"
_MAX_WORDS = 20


@dataclass(frozen=True)
class Query:
    kind: RowKind
    words: str = ""
    facets: Mapping[str, str] = field(default_factory=dict)

    @property
    def expression(self) -> str:
        """Every word must occur. Quoted, each is text to SQLite, whatever it holds."""
        words = [
            word
            for word in self.words.replace('"', " ").replace("\0", " ").split()
            if any(map(str.isalnum, word))
        ]
        tokens = [_token(self.kind, "", ""), *(_token(self.kind, *item) for item in self.facets.items())]
        terms = [f'words: "{word}"' for word in words[:_MAX_WORDS]]
        return " AND ".join([*(f"facets: {token}" for token in tokens), *terms])


class RowIndex:
    def __init__(self, path: Path) -> None:
        self.path = path

    def is_of(self, fingerprint: str, log: EditLog) -> bool:
        """Whether it was built, whole, from a source in just this state, and has no edit that is gone."""
        try:
            with self._open() as database:
                is_current = _fact(database, "source") == f"{_LAYOUT} {fingerprint}"
                return bool(is_current and _fact(database, "edits") <= log.size)
        except sqlite3.Error:
            return False

    def build(self, rows: Iterable[BrowsedRow], fingerprint: str) -> None:
        """Write the index anew. Of rows with one id, the first is kept."""
        unfinished = self.path.with_suffix(".part")
        unfinished.unlink(missing_ok=True)
        with closing(sqlite3.connect(unfinished)) as database:
            database.executescript(f"pragma journal_mode = off; pragma synchronous = off; {_TABLES}")
            tools, counts = dict[str, int](), Counter[tuple[str, str, str]]()
            for row in rows:
                keys = (row.id, row.alias, row.parent)
                added = database.execute("insert or ignore into rows values (null, ?, ?, ?)", keys)
                if not added.rowcount:
                    continue
                numbers = [tools.setdefault(tool.model_dump_json(), len(tools)) for tool in row.tools]
                database.execute(
                    "insert into bodies values (?, ?, null, null)", (added.lastrowid, _packed(row, numbers))
                )
                database.execute(
                    "insert into search (rowid, words, facets) values (?, ?, ?)",
                    (added.lastrowid, *_searched(row)),
                )
                counts.update(_facet_keys(row))
            database.executemany(
                "insert into tools values (?, ?)", ((number, text) for text, number in tools.items())
            )
            database.executemany(
                "insert into counts values (?, ?, ?, ?)", ((*key, count) for key, count in counts.items())
            )
            facts = {"source": f"{_LAYOUT} {fingerprint}", "edits": 0}
            database.executemany("insert into facts values (?, ?)", facts.items())
            database.executescript(_LATER)
        unfinished.replace(self.path)

    def catch_up(self, log: EditLog) -> None:
        """Take in the edits that have been made since the last time, here or elsewhere."""
        with self._open() as database:
            if _fact(database, "edits") == log.size:
                return
            database.execute("begin immediate")
            edits, end = log.read_from(_fact(database, "edits"))
            for edit in edits:
                _Change(database).apply(edit)
            database.execute("update facts set value = ? where name = 'edits'", (end,))
            database.commit()

    def search(self, query: Query, start: int, count: int) -> tuple[int, list[BrowsedRow]]:
        """Return how many rows match, and some of them in their own order, without their tools."""
        with self._open() as database:
            [total] = database.execute("select count(*) from search(?)", (query.expression,)).fetchone()
            found = "select rowid from search(?) order by rowid limit ? offset ?"
            page = database.execute(
                f"select coalesce(shown, made) from bodies where number in ({found}) order by number",
                (query.expression, count, start),
            )
            return total, [_unpacked(body)[0] for [body] in page]

    def find(self, row_id: str, *, as_made: bool = False) -> BrowsedRow | None:
        """Return the row with this id or alias."""
        with self._open() as database:
            body = "made" if as_made else "coalesce(shown, made)"
            found = database.execute(
                f"select {body} from rows join bodies using (number) "
                "where id = ?1 or alias = ?1 order by id != ?1",
                (row_id,),
            ).fetchone()
            if not found:
                return None
            row, numbers = _unpacked(found[0])
            definitions = (
                database.execute("select definition from tools where number = ?", (at,)) for at in numbers
            )
            return row.model_copy(
                update={"tools": tuple(Tool.model_validate_json(each.fetchone()[0]) for each in definitions)}
            )

    def edit_of(self, row_id: str) -> RowEdit | None:
        with self._open() as database:
            [edit] = database.execute(
                "select edit from rows join bodies using (number) where id = ?", (row_id,)
            ).fetchone()
            return RowEdit.model_validate_json(edit) if edit else None

    def totals(self) -> dict[RowKind, int]:
        with self._open() as database:
            return dict(database.execute("select kind, rows from counts where facet = ''"))

    def facets(self, kind: RowKind) -> dict[str, dict[str, int]]:
        """Return how many rows of a kind have each value of each facet."""
        found: dict[str, dict[str, int]] = defaultdict(dict)
        with self._open() as database:
            listed = (
                "select facet, value, rows from counts where kind = ? and rows "
                "order by length(value) * (facet = 'round'), value"
            )
            for facet, value, rows in database.execute(listed, (kind,)):
                found[facet][value] = rows
        return {facet: found[facet] for facet in FACETS if facet in found}

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        address = f"{self.path.resolve().as_uri()}?mode=rw"
        with closing(sqlite3.connect(address, uri=True, timeout=60)) as database:
            yield database


@dataclass(frozen=True)
class _Change:
    """Brings one edit into the index, with what follows from it for the rows that go with its own."""

    database: sqlite3.Connection

    def apply(self, edit: RowEdit) -> None:
        if found := self.database.execute("select number from rows where id = ?", (edit.row_id,)).fetchone():
            self.database.execute(
                "update bodies set edit = ? where number = ?", (edit.model_dump_json(), *found)
            )
            self._refresh(found[0], is_edited=True)

    def _refresh(self, number: int, *, is_edited: bool = False) -> None:
        made, shown, edit = self.database.execute(
            "select made, shown, edit from bodies where number = ?", (number,)
        ).fetchone()
        (row, tools), (old, _) = _unpacked(made), _unpacked(shown or made)
        row = row.after(RowEdit.model_validate_json(edit), old.version + is_edited) if edit else row
        if self._is_outdated(row):
            row = row.model_copy(update={"state": "dropped"})
        self.database.execute(
            "insert into search (search, rowid, words, facets) values ('delete', ?, ?, ?)",
            (number, *_searched(old)),
        )
        self.database.execute(
            "insert into search (rowid, words, facets) values (?, ?, ?)", (number, *_searched(row))
        )
        self.database.execute("update bodies set shown = ? where number = ?", (_packed(row, tools), number))
        self.database.execute("update rows set alias = ? where number = ?", (row.alias, number))
        self.database.executemany(
            "insert into counts values (?, ?, ?, ?) on conflict do update set rows = rows + excluded.rows",
            [*((*key, -1) for key in _facet_keys(old)), *((*key, 1) for key in _facet_keys(row))],
        )
        for [child] in self.database.execute(
            "select number from rows where parent = ?", (row.id,)
        ).fetchall():
            self._refresh(child)

    def _is_outdated(self, row: BrowsedRow) -> bool:
        """Whether its parent is dropped, or has been corrected so that it no longer holds."""
        found = self.database.execute(
            "select shown, edit from rows join bodies using (number) where id = ?", (row.parent,)
        ).fetchone()
        state = _unpacked(found[0])[0].state if found and found[0] else None
        return state == "dropped" or (
            state == "corrected" and not RowEdit.model_validate_json(found[1]).is_rewording
        )


def _packed(row: BrowsedRow, tools: list[int]) -> bytes:
    """Return a row with its tools by number. Their definitions would be most of it."""
    return zlib.compress(
        f"{tools}\n{row.model_dump_json(exclude={'tools'}, exclude_defaults=True)}".encode(), 1
    )


def _unpacked(body: bytes) -> tuple[BrowsedRow, list[int]]:
    tools, _, row = zlib.decompress(body).partition(b"\n")
    return BrowsedRow.model_validate_json(row), json.loads(tools)


def _facet_keys(row: BrowsedRow) -> Iterator[tuple[str, str, str]]:
    yield row.kind, "", ""
    yield from ((row.kind, facet, value) for facet, values in row.all_facets.items() for value in set(values))


def _searched(row: BrowsedRow) -> tuple[str, str]:
    return row.searchable_text(), " ".join(sorted(_token(*key) for key in _facet_keys(row)))


@lru_cache(maxsize=2**14)
def _token(kind: str, facet: str, value: str) -> str:
    """Return one word for a facet's value, which may itself be any text."""
    return "f" + blake2b(repr((kind, facet, value)).encode(), digest_size=8).hexdigest()


def _fact(database: sqlite3.Connection, name: str) -> Any:
    return database.execute("select value from facts where name = ?", (name,)).fetchone()[0]
