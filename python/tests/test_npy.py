"""The command line's .npy files, against NumPy's own reader and writer."""

import numpy as np
import pytest
import reference
from numpy.testing import assert_array_equal

import lifegrid as lg


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", [bool, "u1", "i1", ">i2", "<u4", "i8", ">f4", "f8"])
def test_any_array_of_cells_runs(command, tmp_path, random, dtype, order):
    cells = random.integers(0, 2, (13, 70))
    np.save(tmp_path / "in.npy", cells.astype(dtype, order=order))
    command("run in.npy -n 3 -o out.npy --frames frames.npy")
    assert_array_equal(np.load(tmp_path / "out.npy"), reference.step(cells, 3))
    assert_array_equal(np.load(tmp_path / "frames.npy")[1], reference.step(cells))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("dtype", ["u1", "i2"])
def test_long_rows_in_each_version(tmp_path, random, version, dtype):
    cells = random.integers(0, 2, (2, 70_001)).astype(dtype)
    with open(tmp_path / "in.npy", "wb") as file:
        np.lib.format.write_array(file, cells, version)
    assert_array_equal(lg.Simulation.open(tmp_path / "in.npy"), cells)


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (np.array([[0, 0, 255]], "u1"), "[0, 2] is 255"),
        (np.array([[0, 0, 0], [0, 0, -1]], "i1", order="F"), "[1, 2] is -1"),
        (np.array([[np.nan]]), "NaN"),
        (np.zeros((2, 3, 4)), "[2, 3, 4]"),
        (np.zeros(512), "[512]"),
        (np.zeros((2, 2), complex), "c16"),
        (np.zeros((2, 2), object), "array"),
    ],
)
def test_other_arrays_are_refused_by_name(command, tmp_path, array, words):
    np.save(tmp_path / "in.npy", array)
    assert words in command("run in.npy -n 1", status=1)
