"""Reading and spoiling databases, for the tests."""

import json

import pyarrow.parquet as pq

from make24_engine.format.manifest import sha256


def rows_in(folder):
    """Each dataset as plain Parquet, in the order of its files."""
    datasets = sorted({path.parent for path in folder.glob("[a-z]*/*.parquet")})
    assert datasets
    return {dataset.name: pq.read_table(dataset) for dataset in datasets}


def edit_manifest(folder, edit):
    manifest = json.loads((folder / "manifest.json").read_text())
    edit(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def plant(folder, dataset, row, **cells):
    """Change a row of a dataset's first file, and give the manifest the new hash."""
    path = min((folder / dataset).iterdir())
    table = pq.read_table(path)
    rows = table.to_pylist()
    rows[row] |= cells
    pq.write_table(table.from_pylist(rows, table.schema), path)
    name = f"{dataset}/{path.name}"

    def rehash(manifest):
        (entry,) = (entry for entry in manifest["files"] if entry["path"] == name)
        entry.update(size=path.stat().st_size, sha256=sha256(path))

    edit_manifest(folder, rehash)
    return name
