"""Finished runs, kept on disk until the report is written, so that a study can resume."""

import json
from pathlib import Path
from typing import Any

from evodx.errors import InputError

FILE_NAME = ".finished-runs.jsonl"


class Journal:
    """A line of JSON per task. Each names its setup, so runs of two studies can never mix."""

    def __init__(self, folder: Path, setup: dict[str, object], *, overwrite: bool = False) -> None:
        """With `overwrite`, runs of another setup are passed over instead of refused."""
        self.path, self.setup = folder.expanduser() / FILE_NAME, setup
        self.finished: dict[tuple[Any, ...], Any] = {}
        for line in self.path.read_bytes().splitlines() if self.path.exists() else []:
            try:
                entry = json.loads(line)
                changed = [name for name, value in setup.items() if entry["setup"][name] != value]
            except (ValueError, TypeError, KeyError):
                continue  # cut short by a kill or a full disk, so that task runs again
            if not changed:
                self.finished[tuple(entry["task"])] = entry["rows"]
            elif not overwrite:
                raise InputError(
                    f"{folder} holds unfinished work with another {' and another '.join(changed)}. "
                    "Repeat the earlier command to finish it, choose another --out, "
                    "or start again with --overwrite."
                )

    def add(self, task: tuple[Any, ...], rows: Any) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8") as file:
            # The line break comes first, to close any line that was cut short.
            file.write("\n" + json.dumps({"setup": self.setup, "task": task, "rows": rows}))
        self.finished[task] = rows

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
