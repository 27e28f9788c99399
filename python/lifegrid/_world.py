"""What a grid and the plane have in common."""

from __future__ import annotations

import os
import warnings
from abc import ABC, abstractmethod
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._arguments import Cells, Engine, as_bits, as_count
from ._native import Pattern
from ._recording import Recording
from ._rule import Rule, RuleLike, table_of

_PIXELS_SHOWN = 512

Native = TypeVar("Native", _native.Simulation, _native.Plane)
AnyWorld = TypeVar("AnyWorld", bound="World[Any]")


class Bounds(NamedTuple):
    """A rectangle of cells, by its first row and column, and how many of each it has."""

    top: int
    left: int
    rows: int
    columns: int


def as_index(region: Any) -> Any:
    """A region, which may be `Bounds`, as an index."""
    if not isinstance(region, Bounds):
        return region
    top, left, rows, columns = region
    return np.s_[top : top + rows, left : left + columns]


class World(ABC, Generic[Native]):
    """Cells, a rule and a generation."""

    __slots__ = ("__weakref__", "_engine", "_native")
    _native: Native
    _engine: Engine

    @classmethod
    def _holding(cls: type[AnyWorld], native: Any, engine: Engine) -> AnyWorld:
        world = cls.__new__(cls)
        world._native = native
        world._engine = engine
        return world

    @staticmethod
    @abstractmethod
    def _load(snapshot: Pattern, engine: Engine) -> Native: ...

    @abstractmethod
    def _locate(self, index: Any) -> tuple[Bounds, Any]:
        """A rectangle that holds what an index means, and the index within that rectangle."""

    @abstractmethod
    def _extent(self) -> Bounds:
        """The rectangle of `cells`."""

    @property
    def generation(self) -> int:
        """The current generation. A pattern's file may start it above 0."""
        return self._native.generation()

    @property
    def population(self) -> int:
        """The number of live cells. On the plane, of those that differ from the background."""
        return int(self._native.population())

    @property
    def rule(self) -> Rule:
        """The rule. Assign anything that makes a `Rule` to change it from now on."""
        return Rule(self._native.rule())

    @rule.setter
    def rule(self, rule: RuleLike) -> None:
        self._native.set_rule(table_of(rule))

    @property
    def cells(self) -> Cells:
        """A read-only copy of the grid, or of the plane's `bounds`. To edit, index the world."""
        cells = self._read(self._extent())
        cells.flags.writeable = False
        return cells

    def advance(self, generations: int = 1) -> None:
        """Run some generations. After Ctrl-C, `generation` says how far the cells have got."""
        self._native.advance(as_count(generations, "generations"))

    def copy(self: AnyWorld) -> AnyWorld:
        """Return an independent world with the same cells, rule and generation."""
        return self._holding(self._native.copy(), self._engine)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file in the format of its extension, such as .rle, .mc, .npy, .png or .lgrid."""
        known = len(self._native.notes())
        self._native.save(path)
        self._warn(known)

    def to_rle(self) -> str:
        """Return the cells as RLE, which Golly and `parse` read."""
        return self._native.to_bytes("rle", None).decode()

    def _warn(self, first: int = 0) -> None:
        for note in self._native.notes()[first:]:
            warnings.warn(note, stacklevel=3)

    def _read(self, area: Bounds) -> Cells:
        cells = np.empty((area.rows, area.columns), np.uint8)
        if cells.size:
            self._native.read(area.top, area.left, cells)
        return cells

    def _record(self, generations: int, every: int, area: Bounds, within: Any) -> Recording:
        stretches, rest = divmod(generations, every)
        frames = np.empty((stretches + 1, area.rows, area.columns), np.uint8)
        frames[0][within]  # A bad index is refused before the world runs.
        self._native.record(area.top, area.left, every, frames)
        self._native.advance(rest)
        return frames[(slice(None), *np.index_exp[within])].view(Recording)

    def __getitem__(self, index: Any) -> Any:
        area, within = self._locate(index)
        cells = self._read(area)
        # Otherwise world[row][column] = 1 would change only a copy, and say nothing.
        cells.flags.writeable = not isinstance(index, int | np.integer)
        return cells[within]

    def __setitem__(self, index: Any, value: ArrayLike) -> None:
        area, within = self._locate(index)
        cells = self._read(area)
        cells[within] = as_bits(value, "value")
        if cells.size:
            self._native.write(area.top, area.left, cells)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a world's cells are packed, so an array of them is always a copy")
        return np.asarray(self._read(self._extent()), dtype)

    def __copy__(self: AnyWorld) -> AnyWorld:
        return self.copy()

    def __deepcopy__(self: AnyWorld, memo: dict[int, Any]) -> AnyWorld:
        return self.copy()

    # A pickle holds a snapshot, which every later release opens.
    def __getstate__(self) -> dict[str, Any]:
        snapshot = self._native.to_bytes("snapshot", None)
        return {"snapshot": snapshot, "engine": self._engine._asdict()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._engine = Engine(**state["engine"])
        snapshot = Pattern.parse(state["snapshot"], "snapshot", None)
        self._native = self._load(snapshot, self._engine)

    def _repr_png_(self) -> bytes:
        return self._native.to_bytes("png", _PIXELS_SHOWN)


def parse_pattern(text: str | bytes, format: str | None, alive: str | None) -> Pattern:
    """What a file with these contents would give."""
    return Pattern.parse(text.encode() if isinstance(text, str) else text, format, alive)
