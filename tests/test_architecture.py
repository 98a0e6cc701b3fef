"""Imports run one way, and light jobs stay light."""

import ast
import dataclasses
import graphlib
import inspect
import pkgutil
import subprocess
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

import pytest

import make24
import make24_engine

HEAVY = {
    *("duckdb", "jinja2", "loky", "matplotlib", "numba", "numpy", "pandas", "prompt_toolkit"),
    *("pyarrow", "tqdm"),
}

# Each part may import itself and those before it. Any other module belongs to its package.
LAYERS = [
    "make24_engine.errors",
    "make24_engine.game",
    "make24_engine",
    "make24_engine.format",
    "make24_engine.kernels",
    "make24_engine.toolchain",
    "make24_engine.driver",
    "make24_engine.fallback",
    "make24_engine.solve",
    "make24_engine.verifier",
    "make24_engine.builder",
    "make24.arguments",
    "make24.files",
    "make24.storage",
    "make24.options",
    "make24.solving",
    "make24.grading",
    "make24.analysis",
    "make24.exporting",
    "make24.building",
    "make24.verifying",
    "make24.pages",
    "make24",
    "make24.cli",
    "make24.__main__",
]

# Who alone may import these parts of the engine.
MAY_IMPORT = {
    "toolchain": [],
    "kernels": ["driver"],
    "driver": ["solve"],
    "fallback": ["solve"],
    "library": ["toolchain", "driver", "solve", "verifier", "storage"],
    "game.search": ["fallback", "verifier"],
    "game.solver": ["fallback", "verifier"],
    "game.tables": [],
}


@cache
def syntax_by_module():
    trees = []
    for package in (make24_engine, make24):
        root = Path(package.__file__).parent
        for path in root.rglob("*.py"):
            module = ".".join(path.relative_to(root.parent).with_suffix("").parts)
            trees.append((module, ast.parse(path.read_text(encoding="utf-8"))))
    return trees


def imports_by_module():
    """Wherever they stand: in functions, and under TYPE_CHECKING too."""
    for module, tree in syntax_by_module():
        names = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{module} has a relative import"
                names |= {f"{node.module}.{alias.name}" for alias in node.names}
        yield module, names


def layer(name):
    homes = [home for home in LAYERS if f"{name}.".startswith(f"{home}.")]
    return max(homes, key=len, default=None)


def test_imports_run_one_way():
    modules = dict(imports_by_module())
    assert len(modules) > 50
    for module, names in modules.items():
        for name in names:
            if layer(name):
                assert LAYERS.index(layer(name)) <= LAYERS.index(layer(module)), (module, name)
            elif layer(module) in ("make24_engine.game", "make24_engine.format"):
                assert name.partition(".")[0] in sys.stdlib_module_names, (module, name)


@pytest.mark.parametrize(("part", "importers"), MAY_IMPORT.items())
def test_there_is_one_door(part, importers):
    found = {
        layer(module)
        for module, names in imports_by_module()
        if any(f"{name}.".startswith(f"make24_engine.{part}.") for name in names)
    }
    found -= {layer(f"make24_engine.{part}")}
    assert {name.rpartition(".")[2] for name in found} == set(importers)


def test_duckdb_is_loaded_in_one_place():
    importers = {
        module
        for module, names in imports_by_module()
        if any(name.partition(".")[0] == "duckdb" for name in names)
    }
    assert importers == {"make24.storage.duck"}


def test_the_verifier_takes_no_code_from_what_it_checks():
    for module, names in imports_by_module():
        if layer(module) == "make24_engine.verifier":
            assert "make24_engine.solve" not in map(layer, names), module


def test_no_type_name_is_defined_twice():
    homes = defaultdict(list)
    for module, tree in syntax_by_module():
        for node in tree.body:
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(module)
            elif isinstance(node, ast.AnnAssign) and ast.unparse(node.annotation) == "TypeAlias":
                homes[node.target.id].append(module)
    assert len(homes) > 100
    assert not {name: modules for name, modules in homes.items() if len(modules) > 1}


def test_no_module_imports_itself_by_way_of_others():
    modules = {name.removesuffix(".__init__"): names for name, names in imports_by_module()}

    def module_of(name):
        return name if name in modules else name.rpartition(".")[0]

    graph = {module: set(map(module_of, names)) for module, names in modules.items()}
    assert "make24.building" in graph["make24.database"], "an import in a function went unseen"
    graphlib.TopologicalSorter(graph).prepare()


def test_files_know_no_database():
    for module, names in imports_by_module():
        if layer(module) == "make24.files":
            assert "make24_engine.format" not in map(layer, names), module


def loaded_by(code):
    probe = f"import atexit, sys\natexit.register(lambda: print('\\n', *sys.modules))\n{code}"
    done = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True)
    return set(done.stdout.splitlines()[-1].split())


@pytest.mark.parametrize(
    "arguments",
    ["solve 3 3 8 8", "solve 1 2 3 4 --db classic -t 24 --all --format json"],
)
def test_a_lookup_loads_only_duckdb(arguments):
    loaded = loaded_by(f"from make24.cli import main\nsys.argv[1:] = {arguments.split()}\nmain()")
    assert loaded & (HEAVY | {"pydantic", "rich", "make24_engine.kernels"}) == {"duckdb"}


def test_only_the_shell_loads_prompt_toolkit():
    loaded = loaded_by("from make24.cli import main\nsys.argv[1:] = ['sql', 'select 1']\nmain()")
    assert loaded & HEAVY == {"duckdb"}


def test_the_kernels_need_no_library():
    loaded = loaded_by("import make24\nassert make24.reach('1 2 3 4 5 6', targets=720).rows[0][1]")
    assert "make24_engine.kernels.one" in loaded
    assert not loaded & HEAVY


def test_a_build_loads_only_what_it_needs():
    loaded = loaded_by("from make24.cli import main\nsys.argv[1:] = ['build', '--size=2']\nmain()")
    assert loaded & HEAVY <= {"loky", "numpy", "pyarrow", "tqdm"}


def test_importing_the_package_loads_nothing_heavy():
    assert not loaded_by("import make24") & (HEAVY | {"typer"})


def test_the_public_names():
    """Programs are written against these: add to the list, but never take from it."""
    assert set(make24.__all__) == {
        *("audit", "build", "check", "check_file", "databases", "open", "solve", "solve_file"),
        *("verify", "Audit", "Breakdown", "Database", "DatabaseInfo", "Estimate", "Export"),
        *("Fault", "FileResult", "Finding", "Result", "RowResult", "Rules", "Spec", "Stats"),
        *("Verdict", "Verification", "BuildError", "DatabaseError", "InputError", "Make24Error"),
        *("MissingExtraError", "QueryError", "TimeLimitError", "FileVerdict", "RowVerdict"),
        *("generate", "reach", "worksheet", "Marks", "Move", "Reach", "ReachRow", "StepVerdict"),
        *("Worksheet", "DatabaseWarning", "ExplainedRow", "Rescue", "Tally", "TargetMarks"),
    }
    assert not {module.name for module in pkgutil.iter_modules(make24.__path__)} & {*make24.__all__}
    typed = ast.parse(Path(make24.__file__).read_text())
    assert {node.asname for node in ast.walk(typed) if isinstance(node, ast.alias)} >= {
        *make24.__all__
    }


@pytest.mark.parametrize("name", make24.__all__)
def test_exports_keep_the_conventions(name):
    export = getattr(make24, name)
    assert export.__doc__
    if name.endswith("Error"):
        assert issubclass(export, make24.Make24Error)
    elif dataclasses.is_dataclass(export):
        assert export.__dataclass_params__.frozen
    elif inspect.isfunction(export):
        options = list(inspect.signature(export).parameters.values())[2 if name == "check" else 1 :]
        assert all(option.kind in (option.KEYWORD_ONLY, option.VAR_KEYWORD) for option in options)
