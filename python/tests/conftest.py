import os
import subprocess

import numpy as np
import pytest


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture
def command(tmp_path):
    """Runs the lifegrid command in tmp_path, and gives what it prints."""
    program = os.environ.get("LIFEGRID_COMMAND")
    if not program:
        pytest.skip("LIFEGRID_COMMAND does not name the lifegrid program")

    def run(arguments, status=0):
        done = subprocess.run(
            [program, *arguments.split()], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    return run
