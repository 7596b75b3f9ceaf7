"""CSV, TSV and their kin. The csv module checks the shape, and pandas reads the long ones."""

import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from evodx.arrays import Array
from evodx.errors import InputError
from evodx.tables.cells import (
    Cells,
    check_width,
    columns_of,
    describe_skipped,
    name_cells,
)
from evodx.tables.layout import find_layout
from evodx.tables.options import TableOptions
from evodx.tables.row_shape import Shape
from evodx.tables.spellings import MISSING_SPELLINGS, sure_marks
from evodx.tables.text_dialect import find_encoding, find_separator, records

HEAD_ROWS = 1000  # a file with more goes to pandas
_LONGEST_LINE = 2**24


def read_text(
    path: Path, options: TableOptions, expected: Collection[str], verbatim: bool
) -> Cells:
    """Unless `verbatim`, a long file's columns of plain numbers come as floats, which is faster."""
    encoding = find_encoding(path, options.encoding)
    try:
        with path.open(encoding=encoding) as file:
            cells = _read(file, options, expected, verbatim)
    except UnicodeError:
        raise InputError(
            f"{path.name} is not text in the encoding {encoding.removesuffix('-sig')}. Name its "
            "encoding with --encoding (such as cp1250, cp1251 or gbk), or save it as CSV UTF-8."
        ) from None
    if options.encoding is None and not encoding.startswith("utf"):
        cells.notes.insert(0, f"Read as {encoding} text. If letters look wrong, use --encoding.")
    return cells


def _read(file: TextIO, options: TableOptions, expected: Collection[str], verbatim: bool) -> Cells:
    separator = find_separator(_first_lines(file), options.separator)
    file.seek(0)
    head = list(islice(records(file, separator), HEAD_ROWS + 1))
    lines, rows = [line for line, _ in head], [row for _, row in head]
    check_width(max(map(len, rows)))
    if rows[0] and rows[0][0].startswith("sep="):
        rows[0] = []
    layout = find_layout(rows, lines, options.header, expected)
    body = [row for row in rows[layout.start :] if any(map(str.strip, row))]
    if not body:
        raise InputError("The table has no rows of data.")
    shape = Shape.of(body, layout.names, separator)
    parsed_marks: set[str] = set()
    if len(head) <= HEAD_ROWS:
        numbers = shape.check(head[layout.start :])
        columns = columns_of(rows[layout.start :], shape.named)
    else:
        numbers = _checked_lines(file, lines[layout.start], shape)
        sample = [] if verbatim else columns_of(body, shape.named)
        parsed_marks = sure_marks("\n".join("\n".join(column) for column in sample))
        mark = options.decimal or _plain_mark(parsed_marks, separator)
        plain = [index for index, column in enumerate(sample) if _is_plain(column, mark)]
        columns = _parse(_from_line(file, lines[layout.start]), shape, plain, mark, len(numbers))
    if not (numbers > 0).all():
        columns = [column[numbers > 0] for column in columns]
    cells = name_cells(columns, numbers[numbers > 0], layout, "line")
    cells.notes[:0] = describe_skipped(rows, lines, layout, "line")
    cells.separator, cells.parsed_marks = separator, parsed_marks
    return cells


def _first_lines(file: TextIO) -> list[str]:
    lines: list[str] = []
    size = 0
    while len(lines) < 200 and size < 2**21 and (line := file.readline(_LONGEST_LINE)):
        if "\0" in line or len(line) == _LONGEST_LINE:
            raise InputError(
                "The file is not a table in a format that evodx reads. Save it as CSV or xlsx. "
                "If it is UTF-16 text, add --encoding utf-16-le."
            )
        if line.strip():
            lines.append(line)
            size += len(line)
    if not lines:
        raise InputError("The file is empty.")
    return lines


def _from_line(file: TextIO, line: int) -> TextIO:
    file.seek(0)
    for _ in range(line - 1):
        file.readline()
    return file


def _checked_lines(file: TextIO, first: int, shape: Shape) -> Array:
    _from_line(file, first)
    count = 0
    while block := file.readlines(2**20):
        if not shape.fits(block):
            return shape.check(records(_from_line(file, first), shape.separator), first - 1)
        count += len(block)
    return np.arange(first, first + count)


def _plain_mark(marks: set[str], separator: str) -> str:
    if len(marks) == 1:
        return next(iter(marks))
    # Without a sure mark, one that no number holds leaves every decimal to be judged as text.
    return "." if separator == "," and not marks else "\x01"


def _is_plain(column: Array, mark: str) -> bool:
    """Whether nothing is lost by parsing: no leading zeros, and no more digits than a float has."""
    number = re.compile(rf"-?(0|[1-9][0-9]{{0,14}})({re.escape(mark)}[0-9]+)?([eE][-+]?[0-9]+)?")
    filled = set(column).difference(MISSING_SPELLINGS)
    return bool(filled) and all(map(number.fullmatch, filled))


def _parse(file: TextIO, shape: Shape, plain: list[int], mark: str, n_rows: int) -> list[Array]:
    """A plain column that holds words further down comes back as a mix of floats and text."""
    names = range(shape.named)
    columns = [np.empty(n_rows, float if index in plain else object) for index in names]
    start = 0
    try:
        for chunk in pd.read_csv(
            file,
            sep=shape.separator,
            header=None,
            names=names,
            usecols=names,
            index_col=False,
            dtype=dict.fromkeys(set(names).difference(plain), object),
            decimal=mark,
            keep_default_na=False,
            na_values=dict.fromkeys(plain, MISSING_SPELLINGS),
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            chunksize=max(2000, 500_000 // shape.named),
        ):
            for index, part in chunk.items():
                if part.dtype.kind not in "iuf":
                    columns[index] = columns[index].astype(object, copy=False)
                columns[index][start : start + len(chunk)] = part.to_numpy()
            start += len(chunk)
    except pd.errors.ParserError as error:
        raise InputError(f"The file cannot be read: {error}. Save it again as CSV.") from None
    if start != n_rows:
        raise InputError("The file's quotes can be read in two ways. Save it again as CSV.")
    return columns
