import os
import subprocess

import pytest


@pytest.fixture(scope="session")
def program():
    """Runs the `orogen` program that OROGEN_PROGRAM names, and returns what it prints."""
    os.environ.setdefault("OROGEN_DEVICE", "llvmpipe")
    return lambda *words: subprocess.check_output([os.environ["OROGEN_PROGRAM"], *map(str, words)])


@pytest.fixture(scope="session")
def dem(program, tmp_path_factory):
    path = tmp_path_factory.mktemp("dem") / "dem.tif"
    program("generate", "-o", path, "--size=257", "--feature-size=150", "--seed=2")
    return path
