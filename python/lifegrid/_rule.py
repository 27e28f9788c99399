"""Rules, and sets of them."""

from __future__ import annotations

import numbers
import os
from collections.abc import Iterable, Mapping, Set
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import Cells, as_bits

_ENTRIES = 512


class Rule:
    """A two-state rule on the 3x3 neighbourhood: a table of 512 next states.

    Wherever a rule is wanted, anything that makes one will do:

    - a name or a rule string, such as "highlife", "B36/S23", "B2-a/S12" or "MAP...";
    - the path of a rule file;
    - 512 values of 0 or 1. The index is the sum of these weights over the live cells:

          256 128  64
           32  16   8
            4   2   1

    Rules compare by their tables, and print in their shortest notation.

        >>> print(Rule("highlife"), Rule("23/36").name, Rule("life").table[0b111_000_000])
        B36/S23 highlife 1
    """

    __slots__ = ("_table",)
    _table: bytes

    def __init__(self, rule: RuleLike) -> None:
        if isinstance(rule, Rule):
            self._table = rule._table
        elif isinstance(rule, str | os.PathLike):
            self._table = _native.resolve_rule(os.fspath(rule))
        else:
            table = as_bits(_in_order(rule, "rule"), "rule")
            if table.shape != (_ENTRIES,):
                raise ValueError(f"a rule's table must have the shape (512,), not {table.shape}")
            self._table = table.tobytes()

    @property
    def table(self) -> Cells:
        """The 512 next states, read-only. To change one, make a rule from a copy."""
        return np.frombuffer(self._table, np.uint8)

    @property
    def name(self) -> str | None:
        """The name of the built-in rule with this table, if there is one."""
        return _native.rule_name(self._table)

    def __str__(self) -> str:
        return _native.rule_notation(self._table)

    def __repr__(self) -> str:
        return f"Rule({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return self._table == other._table if isinstance(other, Rule) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._table)

    def __reduce__(self) -> tuple[type[Rule], tuple[bytes]]:
        return Rule, (self._table,)


RuleLike: TypeAlias = Rule | str | os.PathLike[str] | Iterable[int] | ArrayLike
RulesLike: TypeAlias = RuleLike | Iterable[RuleLike]


def _in_order(values: Any, name: str) -> Any:
    """An array as it is, and any other series of values as a list."""
    if hasattr(values, "__array__"):
        return np.asanyarray(values)
    if isinstance(values, Iterable) and not isinstance(values, Mapping | Set):
        return list(values)
    raise TypeError(f"{name} must be a name, a rule string or a table, not {type(values).__name__}")


def table_of(rule: RuleLike) -> bytes:
    """A rule as the native module takes it."""
    return Rule(rule)._table


def as_rule_set(rules: RulesLike) -> _native.RuleSet:
    """One rule, the name of a set, an array with a table a row, or a series of any of them."""
    if isinstance(rules, str):
        return _native.RuleSet.parse(rules)
    if isinstance(rules, Rule | os.PathLike):
        return _native.RuleSet.from_tables(Rule(rules).table[np.newaxis])
    items = _in_order(rules, "rule")
    is_numeric_array = isinstance(items, np.ndarray) and items.dtype.kind in "biuf"
    if not (is_numeric_array or (len(items) and isinstance(items[0], numbers.Real | np.bool_))):
        return _native.RuleSet.chain([as_rule_set(item) for item in items])
    tables = as_bits(items, "rule")
    if tables.ndim not in (1, 2) or tables.shape[-1] != _ENTRIES:
        raise ValueError(f"tables must have the shape (512,) or (rules, 512), not {tables.shape}")
    return _native.RuleSet.from_tables(tables.reshape(-1, _ENTRIES))
