"""Stepping arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Engine, EngineName, as_array, as_bits, as_count, refuse_world
from ._rule import RulesLike, as_rule_set, table_of


def step(
    cells: ArrayLike,
    generations: int = 1,
    rule: RulesLike = "life",
    *,
    edges: str = "torus",
    threads: int | None = None,
    engine: EngineName = "auto",
) -> NDArray[Any]:
    """Return the cells some generations later, as a new array of the same shape and dtype.

    Args:
        cells: One grid of 0 and 1, shaped (rows, columns), or a batch, (grids, rows, columns).
        generations: How many to run.
        rule: Anything that makes a `Rule`. For a batch, it may be a rule for each grid.
        edges: "torus" to wrap around, "dead", or any other that a `Simulation` takes.
        threads: The default is one for each core.
        engine: "cpu", "gpu", or "auto" to let lifegrid choose. The result is the same.

    Raises:
        ValueError: A cell is not 0 or 1, or a shape or a rule is wrong.
    """
    refuse_world(cells)
    given = as_array(cells, "cells")
    if given.ndim not in (2, 3):
        raise ValueError(
            f"cells must have the shape (rows, columns) or (grids, rows, columns), "
            f"not {given.shape}"
        )
    if given.ndim == 3 and given.shape[2] == 1:
        raise ValueError(
            f"the shape {given.shape} could be one picture with a channel, or {len(given)} grids "
            "one cell wide; pass cells[:, :, 0] for the first, and each grid alone for the second"
        )
    before = as_bits(given, "cells")
    after = np.empty_like(before)
    generations = as_count(generations, "generations")
    stepper = Engine(engine, threads).native()
    if before.ndim == 2:
        world = _native.World(stepper, cells=before, table=table_of(rule), edges=edges)  # type: ignore[arg-type]
        world.advance(generations)
        world.read(0, 0, after)
    else:
        rules = as_rule_set(rule)
        if rules.count() not in (1, len(before)):
            raise ValueError(f"there are {rules.count()} rules for {len(before)} grids")
        _native.step_batch(before, generations, rules, edges, stepper, after)
    return after.view(given.dtype) if given.itemsize == 1 else after.astype(given.dtype)
