"""The machines that `make test-wheels` runs on. These tests import nothing of make24's."""

import machines
import pytest

FOREIGN = [pytest.param(name, marks=pytest.mark.foreign) for name in ("arm", "windows")]


@pytest.fixture(scope="session")
def linux(tmp_path_factory):
    return machines.linux(tmp_path_factory.mktemp("linux"))


@pytest.fixture(scope="session")
def nehalem(linux, tmp_path_factory):
    """A processor of 2008, with no AVX. It is the oldest that NumPy runs on."""
    machine = machines.processor(linux, "Nehalem", tmp_path_factory.mktemp("nehalem"))
    return machines.with_duckdb_1(machine, tmp_path_factory.mktemp("duckdb"))


@pytest.fixture(scope="session")
def arm(tmp_path_factory):
    return machines.arm(tmp_path_factory.mktemp("arm"))


@pytest.fixture(scope="session")
def windows(tmp_path_factory):
    with machines.windows(tmp_path_factory.mktemp("windows")) as machine:
        yield machine


@pytest.fixture(params=["linux", "nehalem", *FOREIGN])
def machine(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["nehalem", *FOREIGN])
def emulated(request):
    return request.getfixturevalue(request.param)
