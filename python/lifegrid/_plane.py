"""The unbounded plane."""

from __future__ import annotations

import operator
import os
from typing import Any

from numpy.typing import ArrayLike

from . import _native
from ._arguments import Engine, as_grid
from ._rule import RuleLike, table_of
from ._world import Bounds, World, parse_pattern

_FARTHEST = 2**120
_NOTHING = Bounds(0, 0, 0, 0)


class Plane(World):
    """A pattern on the unbounded plane, which skips ahead with HashLife where it can.

        >>> gun = Plane.open("gosper-gun")
        >>> gun.advance(30 * 10**12)
        >>> gun.population
        5000000000036

    Index it by [row, column] to read or change cells. A negative number is a place above or to
    the left of the origin, and does not count from an end. An open slice stops at the `bounds`.

    Args:
        cells: 0 and 1, shaped (rows, columns). `cells[0, 0]` becomes `plane[0, 0]`.
        rule: Anything that makes a `Rule`.
        threads: The default is one for each core.
        memory: The most bytes that it may take. The default is half of what is available.
    """

    __slots__ = ()
    _IS_PLANE = True

    def __init__(
        self,
        cells: ArrayLike | None = None,
        rule: RuleLike = "life",
        *,
        threads: int | None = None,
        memory: int | None = None,
    ) -> None:
        self._engine = Engine("cpu", threads, memory)
        self._native = _native.World(self._engine.native(), is_plane=True, table=table_of(rule))
        if cells is not None and (grid := as_grid(cells)).size:
            self._native.write(0, 0, grid)

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        *,
        rule: RuleLike | None = None,
        format: str | None = None,
        alive: str | None = None,
        unbounded: bool = False,
        threads: int | None = None,
        memory: int | None = None,
    ) -> Plane:
        """Start from a pattern file, a name such as "glider", an apgcode, or "soup:C1:SEED".

        It lies at its file's coordinates, or else around the origin. The rule is the file's unless
        it is given. `format` names the file's format, and `alive` a drawing's live marks.
        A file that names a finite grid, such as a torus, is refused unless `unbounded` is set.
        """
        pattern = _native.Pattern.resolve(path, format, alive)
        plane = cls._from_pattern(pattern, rule, unbounded, Engine("cpu", threads, memory))
        plane._warn()
        return plane

    @classmethod
    def parse(
        cls,
        text: str | bytes,
        *,
        rule: RuleLike | None = None,
        format: str | None = None,
        alive: str | None = None,
        unbounded: bool = False,
        threads: int | None = None,
        memory: int | None = None,
    ) -> Plane:
        """As `open`, from a file's contents, such as pasted RLE."""
        pattern = parse_pattern(text, format, alive)
        plane = cls._from_pattern(pattern, rule, unbounded, Engine("cpu", threads, memory))
        plane._warn()
        return plane

    @classmethod
    def _from_pattern(
        cls, pattern: _native.Pattern, rule: RuleLike | None, unbounded: bool, engine: Engine
    ) -> Plane:
        table = None if rule is None else table_of(rule)
        return cls._holding(
            _native.World(
                engine.native(), is_plane=True, pattern=pattern, table=table, unbounded=unbounded
            ),
            engine,
        )

    @property
    def bounds(self) -> Bounds | None:
        """The smallest rectangle that holds the cells that differ from the background."""
        found = self._native.area()
        return None if found is None else Bounds(*found)

    @property
    def background(self) -> int:
        """The state of the endless space around the pattern. Only a rule with B0 makes it 1."""
        return int(self._native.has_live_background())

    def _locate(self, index: Any) -> tuple[Bounds, Any]:
        if not isinstance(index, tuple) or len(index) != 2:
            raise TypeError(f"a plane's index is [row, column], not {index!r}")
        is_open = any(isinstance(part, slice) and None in (part.start, part.stop) for part in index)
        extent = self._extent() if is_open else _NOTHING
        top, rows = _span(index[0], extent.top, extent.rows)
        left, columns = _span(index[1], extent.left, extent.columns)
        within = tuple(slice(None) if isinstance(part, slice) else 0 for part in index)
        return Bounds(top, left, rows, columns), within

    def __repr__(self) -> str:
        return f"<Plane, {self.rule}, generation {self.generation}, population {self.population}>"


def _span(index: Any, first: int, count: int) -> tuple[int, int]:
    """The first place that an index means, and how many. An open slice has the ends given."""
    if not isinstance(index, slice):
        return _place(index), 1
    if index.step not in (None, 1):
        raise IndexError("a slice of the plane takes no step")
    start = first if index.start is None else _place(index.start)
    stop = first + count if index.stop is None else _place(index.stop)
    return start, max(stop - start, 0)


def _place(index: Any) -> int:
    place = operator.index(index)
    if abs(place) > _FARTHEST:
        raise IndexError(f"{place} is more than 2**120 cells from the origin")
    return place
