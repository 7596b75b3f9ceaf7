"""What both studies share: a plan of seeded tasks, and running the ones not yet finished."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from evodx import __version__
from evodx.errors import InputError
from evodx.parallel import run_tasks
from evodx.studies.journal import Journal
from evodx.studies.splits import Sample

Row: TypeAlias = dict[str, Any]  # one fitted model's settings and results, as JSON data

FEWEST_DEFAULT_RUNS = 10
# In rows times (inputs + classes), which a fit's cost follows. Larger tables get fewer runs.
_SMALL_TABLE = 15_000
# Fewer runs of a small table end before worker processes would have started.
_RUNS_WORTH_PROCESSES = 5


class Task(NamedTuple):
    experiment: str
    protocol: str  # "random" or "file-order"
    run: int
    seed: int


@dataclass(frozen=True, eq=False)
class Study:
    name: str
    sample: Sample
    seed: int
    runs: int
    max_rows: int
    tasks: list[Task]
    perform: Callable[[Sample, int, Task], list[Row]]  # (sample, max_rows, task)

    @property
    def setup(self) -> dict[str, object]:
        """All that decides a task's result. The number of runs does not."""
        return {
            "study": self.name,
            "table": self.sample.fingerprint(),
            "--seed": self.seed,
            "--max-rows": min(self.max_rows, len(self.sample.y)),
            "version of evodx": __version__,
        }

    @property
    def warnings(self) -> list[str]:
        found = []
        if len(self.sample.y) > self.max_rows:
            found.append(
                f"Each run samples about {self.max_rows:,} of the {len(self.sample.y):,} rows. "
                "Raise --max-rows to use more."
            )
        if n_rare := self.sample.n_rare_classes(self.max_rows):
            found.append(
                f"Classes too rare to be sure of a test row: {n_rare} of {self.sample.n_classes}. "
                "The accuracies say little about them."
            )
        return found


def seeded_tasks(experiment: str, protocol: str, runs: int, seed: int) -> list[Task]:
    """A run has one seed in every experiment, so methods meet on the same splits."""
    seeds = np.random.SeedSequence(seed).generate_state(runs).tolist()
    return [Task(experiment, protocol, run, seed) for run, seed in enumerate(seeds, start=1)]


def choose_runs(sample: Sample, wanted: int | None, most: int, max_rows: int) -> int:
    if wanted is None:
        return max(FEWEST_DEFAULT_RUNS, min(most, int(most / _size(sample, max_rows))))
    if wanted < 2:
        raise InputError("A study needs at least 2 runs to measure their spread.")
    return wanted


def _size(sample: Sample, max_rows: int) -> float:
    levels = sample.X.select_dtypes(exclude="number").nunique()
    width = sample.X.shape[1] + int(levels[levels > 2].sum()) + sample.n_classes
    return float(min(len(sample.y), max_rows) * width / _SMALL_TABLE)


def run_study(
    study: Study,
    journal: Journal | None = None,
    *,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> pd.DataFrame:
    """One row per fitted model, in the plan's order, wherever and whenever each was run."""
    earlier = journal.finished if journal else {}
    results = {task: earlier[task] for task in study.tasks if task in earlier}
    n_earlier = len(results)
    waiting = [task for task in study.tasks if task not in results]
    results |= zip(
        waiting,
        run_tasks(
            partial(study.perform, study.sample, study.max_rows),
            waiting,
            n_jobs=n_jobs,
            scheduler=scheduler,
            processes=study.runs * max(1, _size(study.sample, study.max_rows))
            > _RUNS_WORTH_PROCESSES,
            progress=progress and (lambda done, _: progress(n_earlier + done, len(study.tasks))),
            finished=journal.add if journal else None,
        ),
        strict=True,
    )
    return pd.DataFrame([task._asdict() | row for task in study.tasks for row in results[task]])
