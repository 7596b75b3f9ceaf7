"""The one matrix product behind the forward pass, the backward pass and the gradient.

A matrix is a tuple (array, start, row step, column step), so a transpose costs nothing.
Its items are vectors, or plain numbers shared by all lanes if the array is flat.
"""

from itertools import product
from typing import Any, TypeAlias

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from evodx.arrays import Array
from evodx.engine.kernel_cache import inlined
from evodx.engine.lanes import FLOATS, LANES, call_llvm, emit_load, emit_store

Matrix: TypeAlias = tuple[Array, int, int, int]

# A tile's sums stay in registers: processors with 16 lanes have 32 of them, the others 16.
_TILE_ROWS = 4
_TILE_COLUMNS = 4 if LANES == 16 else 3


def _tile(n_rows: int, n_columns: int) -> Any:
    """Unrolled code for the tile of `out` whose corner is (row, column)."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        row, column, depth, add = values[3:]
        rows = [builder.add(row, row.type(i)) for i in range(n_rows)]
        columns = [builder.add(column, row.type(j)) for j in range(n_columns)]
        cells = list(product(range(n_rows), range(n_columns)))
        out, left, right = range(3)

        def item(matrix: int, i: Any, j: Any) -> tuple[Any, ...]:
            array, start, row_step, column_step = cgutils.unpack_tuple(builder, values[matrix], 4)
            offset = builder.add(builder.mul(i, row_step), builder.mul(j, column_step))
            return context, builder, signature.args[matrix][0], array, builder.add(start, offset)

        sums = {cell: cgutils.alloca_once_value(builder, FLOATS(None)) for cell in cells}
        with builder.if_then(add):
            for i, j in cells:
                builder.store(emit_load(*item(out, rows[i], columns[j])), sums[i, j])
        with cgutils.for_range(builder, depth) as loop:
            lefts = [emit_load(*item(left, i, loop.index)) for i in rows]
            rights = [emit_load(*item(right, loop.index, j)) for j in columns]
            for i, j in cells:
                total = call_llvm(builder, "fmuladd", lefts[i], rights[j], builder.load(sums[i, j]))
                builder.store(total, sums[i, j])
        for i, j in cells:
            array_and_index = item(out, rows[i], columns[j])
            emit_store(*array_and_index, builder.load(sums[i, j]))  # type: ignore[call-arg]

    def typer(_: Any, out: Any, left: Any, right: Any, i: Any, j: Any, k: Any, add: Any) -> Any:
        return types.none(out, left, right, types.intp, types.intp, types.intp, types.boolean), emit

    return intrinsic(typer)


_full, _wide = _tile(_TILE_ROWS, _TILE_COLUMNS), _tile(1, _TILE_COLUMNS)
_tall, _single = _tile(_TILE_ROWS, 1), _tile(1, 1)


@inlined
def multiply(out: Matrix, left: Matrix, right: Matrix, shape: tuple[int, ...], add: bool) -> None:
    """Set `out` to `left @ right`, or add that to it. `shape` is (rows, depth, columns)."""
    n_rows, depth, n_columns = shape
    j = 0
    while j < n_columns:
        wide = j + _TILE_COLUMNS <= n_columns
        i = 0
        while i + _TILE_ROWS <= n_rows:
            if wide:
                _full(out, left, right, i, j, depth, add)
            else:
                _tall(out, left, right, i, j, depth, add)
            i += _TILE_ROWS
        while i < n_rows:
            if wide:
                _wide(out, left, right, i, j, depth, add)
            else:
                _single(out, left, right, i, j, depth, add)
            i += 1
        j += _TILE_COLUMNS if wide else 1
