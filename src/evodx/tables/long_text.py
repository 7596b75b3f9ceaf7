"""The rows of a long text file, parsed by pandas a block at a time on several threads."""

import io
import os
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any, TextIO

import numpy as np
import pandas as pd

from evodx.arrays import Array
from evodx.errors import InputError
from evodx.tables.cells import RawCells, categorical
from evodx.tables.row_shape import Shape
from evodx.tables.spellings import MISSING_SPELLINGS
from evodx.tables.text_dialect import records

_BLOCK_LENGTH = 2**22
_MOST_THREADS = 4
_NO_MARK = "\x01"  # no number holds it, so every decimal is left to be judged as text
Block = list[Any]  # an array or a Categorical per column


@dataclass(frozen=True)
class BlockParser:
    shape: Shape
    mark: str
    plain: list[int]  # the columns to parse as numbers; the rest stay text
    repetitive: list[int]

    @classmethod
    def judging(
        cls, sample: list[Array], shape: Shape, marks: set[str], verbatim: bool
    ) -> "BlockParser":
        """`sample` is the first rows' columns, and `marks` their decimal marks."""
        mark = "." if shape.separator == "," and not marks else _NO_MARK
        mark = next(iter(marks)) if len(marks) == 1 and shape.separator not in marks else mark
        # Nothing is lost by parsing these: no leading zeros, and no more digits than a float has.
        number = re.compile(rf"-?(0|[1-9][0-9]{{0,14}})(\{mark}[0-9]+)?([eE][-+]?[0-9]+)?")
        plain, repetitive = [], []
        for index, column in enumerate(sample):
            filled = set(column).difference(MISSING_SPELLINGS)
            if not verbatim and filled and all(map(number.fullmatch, filled)):
                plain.append(index)
            elif len(filled) < len(column) / 4:
                repetitive.append(index)
        return cls(shape, mark, plain, repetitive)

    def parse(self, source: IO[Any], padded: bool = True) -> Block:
        names = range(self.shape.named)
        types = dict.fromkeys(set(names).difference(self.plain), object)
        try:
            frame = pd.read_csv(
                source,
                sep=self.shape.separator,
                header=None,
                names=names,
                usecols=names,
                index_col=False,
                dtype=types | dict.fromkeys(self.repetitive, "category"),
                decimal=self.mark,
                keep_default_na=False,
                na_values=dict.fromkeys(self.plain, MISSING_SPELLINGS),
                skipinitialspace=padded,
                skip_blank_lines=False,
                low_memory=False,
            )
        except pd.errors.ParserError as error:
            raise InputError(f"The file cannot be read: {error}. Save it again as CSV.") from None
        return [_cells(column) for _, column in frame.items()]

    def parse_if_regular(self, text: str) -> Block | None:
        data = text.encode()
        if not self.shape.has_only_whole_rows(data):
            return None
        return self.parse(io.BytesIO(data), padded=b' "' in data)


def _cells(column: pd.Series) -> Any:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array
    if column.dtype.kind in "iuf":
        return column.to_numpy(float)
    return (column if column.dtype == object else column.astype("string")).to_numpy(
        object, na_value=""
    )


def read_long(file: TextIO, first_line: int, parser: BlockParser) -> tuple[list[RawCells], Array]:
    """The columns from `first_line` on, and each row's line number."""
    blocks = _regular_blocks(_from_line(file, first_line), parser)
    if blocks is not None:
        lines = first_line + np.arange(sum(len(block[0]) for block in blocks))
    else:
        body = records(_from_line(file, first_line), parser.shape.separator)
        lines = parser.shape.check(body, first_line - 1)
        blocks = [parser.parse(part) for part in _rows_in_blocks(file, lines)]
        lines = lines[lines > 0]
        if sum(len(block[0]) for block in blocks) != len(lines):
            raise InputError("The file's quotes can be read in two ways. Save it again as CSV.")
    # Popping frees each part as soon as it is copied.
    columns = [_joined([block.pop() for block in blocks]) for _ in range(parser.shape.named)]
    return columns[::-1], lines


def _from_line(file: TextIO, line: int) -> TextIO:
    file.seek(0)
    for _ in range(line - 1):
        file.readline()
    return file


def _regular_blocks(file: TextIO, parser: BlockParser) -> list[Block] | None:
    """None unless each line is one whole row, as in nearly every file that a program wrote."""
    n_threads = min(_MOST_THREADS, os.cpu_count() or 1)
    pending: deque[Future[Block | None]] = deque()
    blocks = []
    with ThreadPoolExecutor(n_threads) as pool:
        while (text := file.read(_BLOCK_LENGTH) + file.readline()) or pending:
            if text:
                pending.append(pool.submit(parser.parse_if_regular, text))
            if not text or len(pending) > n_threads:
                if (block := pending.popleft().result()) is None:
                    return None
                blocks.append(block)
    return blocks


def _rows_in_blocks(file: TextIO, lines: Array) -> Iterator[io.StringIO]:
    """The text of the rows that start at `lines`, without those whose line is negative."""
    starts = np.abs(lines).tolist()
    _from_line(file, starts[0])
    block = io.StringIO()
    for line, following in zip(lines.tolist(), [*starts[1:], None], strict=True):
        text = "".join(islice(file, following and following - abs(line)))
        if line > 0:
            block.write(text)
        if block.tell() > (_BLOCK_LENGTH if following else 0):
            block.seek(0)
            yield block
            block = io.StringIO()


def _joined(parts: list[Any]) -> RawCells:
    """A column of numbers that holds words further down becomes a mix of floats and text."""
    if not isinstance(parts[0], pd.Categorical):
        return np.concatenate(parts)
    found = [part.categories.to_numpy(object) for part in parts]
    positions, texts = pd.factorize(np.concatenate(found))
    starts = np.cumsum([0, *map(len, found)])
    codes = [positions[start:][part.codes] for start, part in zip(starts, parts, strict=False)]
    return categorical(np.concatenate(codes), texts)
