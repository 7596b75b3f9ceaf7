"""From a file and the user's options to a cohort."""

from collections.abc import Sequence

import pandas as pd

from evodx.tables.cohort import Cohort
from evodx.tables.examples import locate
from evodx.tables.names import find_column, find_columns
from evodx.tables.options import TableOptions


def read_cohort(options: TableOptions, set_aside: Sequence[str] = ()) -> Cohort:
    """`set_aside` holds columns (`COL` or `COL=VALUE`) that stay in the table but are no inputs."""
    source, options = options.source, locate(options)
    table = pd.read_csv(options.data)
    table = table.astype({c: float if table[c].dtype.kind in "if" else "category" for c in table})
    names = list(table.columns)
    target = find_column(options.target or "", names, "--target")
    group = options.group or ("sample_id" if "sample_id" in names else None)
    aside = find_columns([*options.ignore, *(c.partition("=")[0] for c in set_aside)], names)
    X = table[[name for name in names if name not in (target, group, *aside)]]
    groups = pd.factorize(table[group])[0] if group else None
    if table[target].dtype == float and table[target].nunique() > 10:
        y = table[target].to_numpy()
        return Cohort(X, y, groups, table, target, "regression", rows_read=len(y), source=source)
    y = table[target].astype(str).str.removesuffix(".0").to_numpy(object)
    classes = tuple(sorted(set(y)))
    positive = options.positive or classes[1] if len(classes) == 2 else None
    return Cohort(
        X, y, groups, table, target, "binary" if positive else "multiclass", classes, positive,
        rows_read=len(y), source=source,
    )  # fmt: skip
