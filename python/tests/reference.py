"""Stepping with NumPy alone. It shares nothing with lifegrid."""

import numpy as np

GLIDER = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]], np.uint8)


def life_like(birth, survival):
    index = np.arange(512)
    neighbours = sum((index >> bit) & 1 for bit in range(9) if bit != 4)
    alive = np.where(index & 16, np.isin(neighbours, survival), np.isin(neighbours, birth))
    return alive.astype(np.uint8)


LIFE = life_like([3], [2, 3])


def step(cells, generations=1, table=LIFE, edges="torus"):
    cells = np.asarray(cells).astype(int)
    rows, columns = cells.shape
    for _ in range(generations):
        padded = np.pad(cells, 1, "wrap" if edges == "torus" else "constant")
        index = np.zeros_like(cells)
        for down in range(3):
            for across in range(3):
                index = 2 * index + padded[down : down + rows, across : across + columns]
        cells = np.asarray(table).astype(int)[index]
    return cells


def cycle(cells, limit, edges):
    """The first generation of the cycle and its period, or None."""
    seen = {}
    cells = np.asarray(cells).astype(int)
    for generation in range(limit + 1):
        first = seen.setdefault(cells.tobytes(), generation)
        if first < generation:
            return first, generation - first
        cells = step(cells, edges=edges)
    return None
