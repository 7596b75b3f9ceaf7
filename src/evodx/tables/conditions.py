"""Picking rows by `COL=VALUE`."""

import pandas as pd

from evodx.arrays import Array
from evodx.errors import InputError
from evodx.tables.names import split_condition


def rows_where(table: pd.DataFrame, condition: str, option: str = "") -> Array:
    name, value = split_condition(condition, list(table.columns), option)
    rows: Array = table[name].astype(str).str.removesuffix(".0").isin(value.split(",")).to_numpy()
    if not rows.any():
        raise InputError(f"No row has {condition}.")
    return rows
