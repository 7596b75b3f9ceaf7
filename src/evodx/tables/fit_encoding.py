"""Chooses an `Encoding` from training rows. The outcome has no part in it."""

from contextlib import suppress
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from evodx.arrays import Array
from evodx.errors import InputError
from evodx.limits import MAX_COLUMNS
from evodx.tables import curves
from evodx.tables.encoding import Column, Encoding
from evodx.tables.numbers import (
    bounded,
    column_numbers,
    columns_of,
    distinct_cells,
    level_numbers,
    numeric_block,
    parse_numbers,
)

# Among many levels, those seen once teach nothing and may be names: they count as unseen.
_FEW_LEVELS = 20
_MOST_LEVELS = 5000


def has_names(table: Any) -> bool:
    return isinstance(table, pd.DataFrame) and table.columns.inferred_type == "string"


def column_names(table: Any) -> list[str]:
    """A DataFrame's own names if they are all text, otherwise x0, x1 and so on."""
    if has_names(table):
        return list(table.columns.tolist())
    return [f"x{position}" for position in range(table.shape[1])]


def _typed(name: str, cells: Any) -> tuple[Column, Array]:
    if cells.dtype.kind in "mMc":
        raise InputError(
            f"Column {name!r} holds dates, durations or complex numbers. "
            "Leave it out, or turn it into a plain number such as an age in years."
        )
    if cells.dtype.kind in "iuf":
        return Column(name), column_numbers(cells, Column(name))
    codes, texts = distinct_cells(cells)
    if not isinstance(cells.dtype, pd.CategoricalDtype) and not {"True", "False"} & set(texts):
        with suppress(ValueError):
            return Column(name), np.array([*parse_numbers(texts), np.nan])[codes]
    counts: dict[str, int] = {}
    for text, count in zip(texts, np.bincount(codes + 1)[1:].tolist(), strict=True):
        counts[text] = counts.get(text, 0) + count
    common = sorted(counts, key=lambda text: (-counts[text], text))[:_MOST_LEVELS]
    if len(common) > _FEW_LEVELS:
        common = [text for text in common if counts[text] > 1]
    levels = tuple(sorted(common))
    column = Column(name, levels, typical=float(levels.index(common[0])) if common else 0.0)
    return column, level_numbers(codes, texts, column)


def _columns_and_numbers(table: Any) -> tuple[list[Column], Array]:
    names = column_names(table)
    if len(names) > MAX_COLUMNS:
        raise InputError(f"The table has {len(names):,} columns; the limit is {MAX_COLUMNS:,}.")
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise InputError(f"Two columns are named {repeated!r}. Rename or drop one.")
    numbers = numeric_block(table)
    if numbers is not None:
        return [Column(name) for name in names], bounded(numbers)
    numbers, columns = np.empty(table.shape), []
    for position, (name, cells) in enumerate(zip(names, columns_of(table), strict=True)):
        column, numbers[:, position] = _typed(name, cells)
        columns.append(column)
    return columns, bounded(numbers)


class Described(NamedTuple):
    """A table's columns and cells, before any scaling is chosen."""

    columns: tuple[Column, ...]
    numbers: Array
    summary: curves.Summary
    varying: Array  # the positions of the columns that need a curve
    flagged: Array  # and of those that get a flag for blanks


def describe(table: Any, missing_flags: bool) -> Described:
    columns, numbers = _columns_and_numbers(table)
    summary = curves.Summary(numbers)
    figures = np.column_stack([summary.low, summary.high, summary.median]).tolist()
    for position, (column, (low, high, median)) in enumerate(zip(columns, figures, strict=True)):
        if column.levels is None:
            columns[position] = Column(column.name, None, low, high, median)
        elif column.n_indicators and not missing_flags:
            # A blank lights no indicator, and that would be a flag by another name.
            numbers[np.isnan(numbers[:, position]), position] = column.typical
    has_curve = np.array([column.n_indicators == 0 for column in columns])
    varying = np.flatnonzero(has_curve & (summary.high > summary.low))
    flagged = np.flatnonzero(summary.has_blanks & missing_flags)
    return Described(tuple(columns), numbers, summary, varying, flagged)


def fit_encoding(
    table: Any, style: Literal["unit", "standard"] = "standard", missing_flags: bool = True
) -> tuple[Encoding, Array]:
    """The encoding of a DataFrame or array, and its cells as the numbers to train on.

    Numeric columns are scaled to [0, 1] ("unit", as in the papers) or to mean 0 and deviation 1.
    """
    columns, numbers, summary, varying, flagged = describe(table, missing_flags)
    build = curves.unit if style == "unit" else curves.standard
    return Encoding(columns, build(summary, varying, flagged)), numbers
