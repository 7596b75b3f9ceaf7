"""Checking that every row of a text file has its cells under the right columns."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from operator import methodcaller

import numpy as np

from evodx.arrays import Array
from evodx.errors import InputError
from evodx.tables.cells import is_footnote
from evodx.tables.names import counted
from evodx.tables.text_dialect import Record


@dataclass(frozen=True)
class Shape:
    separator: str
    usual: int  # cells in a row
    named: int  # of those, the ones under the header; the rest come from trailing separators

    @classmethod
    def of(cls, body: list[list[str]], names: list[str], separator: str) -> "Shape":
        widths = Counter(map(len, body))
        needed = max((index for index, name in enumerate(names, 1) if name), default=0)
        usual = max(widths, key=lambda width: (width >= needed, widths[width], width == len(names)))
        usual = max(usual, needed)
        return cls(separator, usual, min(usual, len(names) or usual))

    def check(self, body: Iterable[Record], offset: int = 0) -> Array:
        """Each record's line number, or 0 for a comment. A row that may be shifted is an error."""
        numbers = []
        odd: Record | None = None
        ends_blank = False
        for line, cells in body:
            line += offset
            joined = self.separator.join(cells)
            if "\n" in joined or "\0" in joined:
                self._check_text(line, joined)
            if len(cells) == self.usual and not "".join(cells[self.named :]).strip():
                ends_blank = ends_blank or (not cells[self.named - 1] and any(cells))
            elif not "".join(cells).strip() or self._is_comment(cells):
                line = 0
            elif len(cells) < self.named or "".join(cells[self.named :]).strip():
                raise self._ragged(line, cells)
            else:
                odd = odd or (line, cells)
                ends_blank = ends_blank or not cells[self.named - 1]
            numbers.append(line)
        # A stray trailing separator is harmless, unless it could be a blank last cell pushed along.
        if odd and ends_blank:
            raise self._ragged(*odd)
        return np.array(numbers, dtype=np.int64)

    def _is_comment(self, cells: list[str]) -> bool:
        if len(cells) == 1:
            return is_footnote(cells[0]) and not re.search(r"[\t;|]", cells[0])
        return len(cells) < self.named / 2 and cells[0].startswith("# ")

    def _check_text(self, line: int, joined: str) -> None:
        if "\0" in joined:
            raise InputError(
                f"Line {line} holds a zero byte, so the file is damaged. Save it again."
            )
        if all(part.count(self.separator) == self.usual - 1 for part in joined.split("\n")[:2]):
            column = joined.partition("\n")[0]
            raise InputError(
                f'Line {line} opens a quote (") that swallows the rows below it: {column[:60]!r}. '
                "Close or remove the quote."
            )

    def _ragged(self, line: int, cells: list[str]) -> InputError:
        if len(cells) < self.usual:
            wanted = self.named if len(cells) < self.named else self.usual
            fault = (
                f"it stops before column {len(cells) + 1}. Add a {self.separator!r} for each "
                "blank cell"
            )
        else:
            wanted = self.usual if len(cells) > self.usual else self.named
            fault = (
                f"column {wanted + 1} has no name. Put quotes around any cell that holds "
                f"{self.separator!r}, or name the column"
            )
        return InputError(
            f"Line {line} has {counted(len(cells), 'cell')} where the table has {wanted}: {fault}."
        )

    def fits(self, block: list[str]) -> bool:
        """Whether each of these lines is plainly one whole row. It is much faster than `check`."""
        text = "".join(block).removesuffix("\n") + "\n"
        ending = self.separator * (self.usual - self.named) + "\n"
        quoted = "".join(text.split('"')[1::2]) if '"' in text else ""
        return (
            set(map(methodcaller("count", self.separator), block)) == {self.usual - 1}
            and self.separator not in quoted + " "
            and "\n" not in quoted
            and "\0" not in text
            and (self.usual == self.named or text.count(ending) == len(block))
        )
