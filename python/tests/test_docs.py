import doctest
import inspect
import re
from pathlib import Path

import matplotlib
import pytest
import reference

import lifegrid as lg

PAGE = Path(__file__).parents[2] / "docs" / "python.md"
EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)


def run_example(words, tmp_path, monkeypatch):
    [code] = [example for example in EXAMPLES if words in example]
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code, names)
    for plot in re.findall(r'savefig\("(.*?)"', code):
        assert (tmp_path / plot).stat().st_size > 1000
        assert (PAGE.parent / plot).exists()
    return names


def test_every_example_has_a_test():
    assert len(EXAMPLES) == 4


def test_the_tour(tmp_path, monkeypatch):
    assert run_example("lg.step(", tmp_path, monkeypatch)["history"].shape == (51, 200, 300)


def test_the_density_example(tmp_path, monkeypatch):
    final = run_example("density.png", tmp_path, monkeypatch)["final"]
    assert final.loc[0.35, "mean"] == pytest.approx(0.0287, abs=0.002)
    assert final.loc[0.9, "mean"] < 0.001


def test_the_avalanche_example(tmp_path, monkeypatch):
    names = run_example("avalanches.png", tmp_path, monkeypatch)
    assert len(names["sizes"]) == 4000
    assert max(names["durations"]) > 500


def test_the_map_example(tmp_path, monkeypatch):
    activity = run_example("rules.png", tmp_path, monkeypatch)["activity"]
    soup = lg.Simulation.soup(32, seed=0).cells
    for birth, survival in [([3], [2, 3]), ([2], []), ([3, 4], [3, 4])]:
        table = reference.life_like(birth, survival)
        changing = reference.step(soup, 200, table) != reference.step(soup, 198, table)
        place = tuple(sum(1 << count for count in counts) for counts in [birth, survival])
        assert activity[place] == changing.mean()


@pytest.mark.parametrize("name", ["", *lg.__all__])
def test_everything_public_has_a_docstring_whose_examples_hold(name):
    item = getattr(lg, name) if name else lg
    assert inspect.getdoc(item)
    test = doctest.DocTestParser().get_doctest(item.__doc__, vars(lg).copy(), name, None, 0)
    assert doctest.DocTestRunner().run(test).failed == 0
