"""Whatever reads a flipped byte says that the database is damaged. No answer changes."""

import json
import os
import random
import shutil
from contextlib import contextmanager

import pytest

import make24
from commands import error_of
from make24_engine.format import manifest

GAME = {"range": "1..5", "targets": "4,24"}
DATASETS = ("hands", "puzzles", "solutions")
PUZZLES = "cards,target\n1 1 1 1,24\n1 2 3 4,24\n1 5 5 5,24\n"


@pytest.fixture
def folder(built, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text(PUZZLES)
    return shutil.copytree(built(**GAME), tmp_path / "db")


@contextmanager
def flipped(folder, dataset, place):
    """`place` is a share of the file's length."""
    (path,) = folder.glob(f"{dataset}/*")
    whole = path.read_bytes()
    data = bytearray(whole)
    data[int(place * len(data))] ^= 0xFF
    path.write_bytes(data)
    yield path
    path.write_bytes(whole)


def mend(folder):
    return f'make24 verify --repair --db "{folder}"'


def connected(db):
    with db.connect() as connection:
        return connection.sql("from solutions order by all").fetchall()


def attached(db):
    with make24.open("classic") as classic:
        return classic.sql("from x.puzzles order by all", attach={"x": db.path}).fetchall()


def exported(db):
    (path,) = db.export("out.csv", view="solutions", force=True, progress=False).files
    return path.read_bytes()


# Each use, and the datasets that it reads.
USES = {
    "sql": (lambda db: db.sql("from solutions order by all").fetchall(), {"hands", "solutions"}),
    "made-up name": (
        lambda db: db.sql("from query_table('puz' || 'zles') order by all").fetchall(),
        {"hands", "puzzles"},
    ),
    "connect": (connected, {*DATASETS}),
    "attach": (attached, {"hands", "puzzles"}),
    "stats": (lambda db: db.stats(by="card"), {"hands", "puzzles"}),
    "tallies": (lambda db: db.stats(), {*DATASETS}),
    "unsolvable": (lambda db: db.unsolvable().fetchall(), {"hands", "puzzles"}),
    "export": (exported, {"hands", "solutions"}),
    "page": (lambda db: db.page("p.html", force=True, progress=False).read_bytes(), {*DATASETS}),
    "worksheet": (lambda db: db.worksheet("w.html", force=True).read_bytes(), {"hands", "puzzles"}),
    "lookup": (lambda db: db.solve("1 1 1 1", target=24), {"hands", "puzzles"}),
    "list": (lambda db: db.solve("1 2 3 4", target=24, all=True), {"puzzles", "solutions"}),
    "solve_file": (lambda db: make24.solve_file("in.csv", db=db.path), {"hands", "puzzles"}),
    "audit": (lambda db: make24.audit("in.csv", db=db.path), {"hands", "puzzles"}),
}


@pytest.mark.parametrize("name", USES)
@pytest.mark.slow_after(1)
def test_a_flipped_byte_is_named_or_not_read(folder, name):
    use, read = USES[name]

    def outcome():
        try:
            with make24.open(folder) as db:
                return use(db)
        except make24.DatabaseError as error:
            return error

    right, chance = outcome(), random.Random(name)
    assert not isinstance(right, Exception)
    for dataset in DATASETS * 4:
        with flipped(folder, dataset, chance.random()) as path:
            found = outcome()
        if dataset in read or found != right:
            assert f"db is damaged: {dataset}/{path.name}" in str(found)
            assert mend(folder) in str(found)


@pytest.mark.parametrize(
    "command",
    [
        ["sql", "from puzzles"],
        ["stats"],
        ["unsolvable"],
        ["solve", "1 1 1 1", "-t", 24],
        ["report", "report.html"],
    ],
    ids=lambda command: command[0],
)
@pytest.mark.slow_after(2)
def test_a_command_names_the_mend(folder, command):
    with flipped(folder, "puzzles", 0.2):
        message = error_of(*command, "--db", folder)
    assert "db is damaged" in message
    assert mend(folder) in message


def test_a_lookup_passes_a_flipped_byte_over(folder, data_folder):
    with flipped(shutil.move(folder, data_folder / "db"), "puzzles", 0.2):
        found = make24.solve("1 1 1 1", target=4)
    assert (found.source, found.solvable) == ("live", True)
    assert "db is damaged" in found.notes[0]


def test_a_changed_spec_is_seen_on_opening(folder):
    path = folder / manifest.MANIFEST
    path.write_text(path.read_text().replace('"+-*/"', '"+-*"'))
    for use in (make24.open, lambda db: make24.verify(db, repair=True)):
        with pytest.raises(make24.DatabaseError, match="spec does not have its checksum"):
            use(folder)


def test_a_flipped_card_in_an_older_manifest_gives_no_false_verdict(built, tmp_path):
    folder = shutil.copytree(built(size=3, range="1..9,13"), tmp_path / "db")
    path = folder / manifest.MANIFEST
    document = json.loads(path.read_text().replace("1..9,13", "1..9,12"))
    del document["spec_crc32"]
    path.write_text(json.dumps(document))
    (tmp_path / "in.csv").write_text("cards\n4 8 12\n")
    with pytest.raises(make24.DatabaseError, match="db is damaged"):
        make24.solve("4 8 12", db=folder)
    with pytest.raises(make24.DatabaseError, match="db is damaged"):
        make24.solve_file(tmp_path / "in.csv", db=folder)


def test_only_what_is_read_is_hashed_and_just_once(folder, monkeypatch):
    hashed, sha256 = [], manifest.sha256
    monkeypatch.setattr(
        manifest, "sha256", lambda path: hashed.append(path.parent.name) or sha256(path)
    )
    with make24.open(folder) as db:
        db.solve("1 2 3 4", target=24)
        assert hashed == ["puzzles"]
        db.stats(why=False)
        db.unsolvable()
        with pytest.raises(make24.QueryError):
            db.sql("select misspelt from puzzles")
    assert hashed == ["puzzles", "hands"]


@pytest.mark.parametrize("seconds_later", [0, 1], ids=["by the disk", "by a program"])
def test_damage_to_an_open_database_is_seen(folder, seconds_later):
    (path,) = folder.glob("puzzles/*")
    before = path.stat()
    with make24.open(folder) as db:
        db.sql("select count(*) from puzzles")
        path.write_bytes(bytes(before.st_size))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns + seconds_later * 10**9))
        with pytest.raises(make24.DatabaseError, match="db is damaged"):
            db.stats()
