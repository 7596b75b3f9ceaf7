"""What a user can say about a table. It imports nothing heavy, since `evodx --help` loads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Task = Literal["binary", "multiclass", "regression"]


@dataclass(frozen=True)
class TableOptions:
    """The command line's table options. A column is a name or a 1-based position."""

    data: Path | None = None
    example: str | None = None
    target: str | None = None
    positive: str | None = None
    task: str | None = None
    group: str | None = None
    inputs: Sequence[str] = ()
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    where: Sequence[str] = ()
    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()
    missing: Sequence[str] = ()
    sheet: str | None = None
    header: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None

    @property
    def source(self) -> str:
        """The table's name in reports. It has no folders, which can say too much."""
        return self.data.name if self.data else f"example {self.example}"
