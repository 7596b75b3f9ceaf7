"""A Numba type for a float32 vector with one network in each lane, and its arithmetic.

Back-propagation is serial within a network, so the kernels train `LANES` networks in lockstep.
Lanes never interact, so a network's result does not depend on its neighbours.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from evodx.engine.kernel_cache import inlined

Lanes: TypeAlias = Any  # a vector in a kernel; plain numbers mix with it freely

_FEATURES = numba.config.CPU_FEATURES
LANES = 16 if "+avx512f" in (get_host_cpu_features() if _FEATURES is None else _FEATURES) else 8
FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_ROUNDER = 1.5 * 2**23  # a float32 this large has no bits left for a fraction
_LOG_2 = 0.6931471805599453


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, FLOATS)


_VECTOR = _VectorType()


def _broadcast(builder: Any, number: Any) -> Any:
    first = builder.insert_element(FLOATS(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, FLOATS(None), _INTEGERS(None))


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _VECTOR:
        return value
    return _broadcast(builder, context.cast(builder, value, kind, types.float32))


def call_llvm(builder: Any, name: str, *vectors: Any) -> Any:
    signature = ir.FunctionType(FLOATS, [FLOATS] * len(vectors))
    full_name = f"llvm.{name}.v{LANES}f32"
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, full_name), vectors
    )


def _address(context: Any, builder: Any, kind: Any, value: Any, index: Any) -> Any:
    # The loops around vectors are short: unrolling them costs run time as well as compile time.
    builder.function.attributes.add("optsize")
    array = context.make_array(kind)(context, builder, value)
    width = index.type(LANES if kind.ndim == 2 else 1)
    start = builder.mul(index, width)
    if numba.config.BOUNDSCHECK:  # Numba checks only its own indexing
        cgutils.do_boundscheck(context, builder, start, array.nitems)
        last = builder.add(start, builder.sub(width, index.type(1)))
        cgutils.do_boundscheck(context, builder, last, array.nitems)
    pointer = builder.gep(array.data, [start])
    return builder.bitcast(pointer, FLOATS.as_pointer()) if kind.ndim == 2 else pointer


def emit_load(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    loaded = builder.load(_address(context, builder, kind, array, index), align=4)
    return loaded if kind.ndim == 2 else _broadcast(builder, loaded)


def emit_store(context: Any, builder: Any, kind: Any, array: Any, index: Any, value: Any) -> None:
    builder.store(value, _address(context, builder, kind, array, index), align=4)


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, index: Any) -> Any:
    """A row of a [n, LANES] float32 array, or an item of a flat one in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit_load(context, builder, array, *values)

    return _VECTOR(array, types.intp), emit


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = _as_vector(context, builder, values[2], value)
        emit_store(context, builder, array, values[0], values[1], vector)

    return types.none(array, types.intp, value), emit


@intrinsic  # type: ignore[untyped-decorator]
def copy(_: Any, source: Any, target: Any, start: Any) -> Any:
    """Copy one flat array into another, from `start` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        items = context.make_array(source)(context, builder, values[0])
        with builder.if_then(cgutils.is_true(builder, items.nitems)):
            last = builder.add(values[2], builder.sub(items.nitems, items.nitems.type(1)))
            _address(context, builder, target, values[1], last)  # for its bounds check
            address = _address(context, builder, target, *values[1:])
            cgutils.raw_memcpy(builder, address, items.data, items.nitems, 4)

    return types.none(source, target, types.intp), emit


def _lanewise(emit: Callable[..., Any]) -> Any:
    """Make a function of LLVM vectors callable from kernels, on vectors or numbers."""

    def typer(_: Any, *arguments: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pairs = zip(cgutils.unpack_tuple(builder, values[0]), arguments, strict=True)
            return emit(builder, *(_as_vector(context, builder, *pair) for pair in pairs))

        return _VECTOR(types.StarArgTuple.from_types(arguments)), lower

    return intrinsic(typer)


def _define_operator(symbol: Any, instruction: str) -> None:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        vectors = (_as_vector(context, builder, *pair) for pair in pairs)
        return getattr(builder, instruction)(*vectors, flags=["contract"])

    type_callable(symbol)(lambda _: lambda a, b: _VECTOR if _VECTOR in (a, b) else None)
    for kinds in (_VECTOR, _VECTOR), (_VECTOR, types.Number), (types.Number, _VECTOR):
        lower_builtin(symbol, *kinds)(lower)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)


def _where(comparison: str) -> Any:
    return _lanewise(lambda b, x, y, yes, no: b.select(b.fcmp_ordered(comparison, x, y), yes, no))


splat = _lanewise(lambda builder, x: x)
sqrt = _lanewise(lambda builder, x: call_llvm(builder, "sqrt", x))
where_less = _where("<")  # (x, y, then, otherwise)
where_equal = _where("==")
# Both keep a NaN in x, so that a diverged network shows in its loss.
at_least = _lanewise(lambda b, x, floor: b.select(b.fcmp_ordered(">", floor, x), floor, x))
at_most = _lanewise(lambda b, x, ceiling: b.select(b.fcmp_ordered("<", ceiling, x), ceiling, x))


@_lanewise
def _two_to(builder: Any, whole: Any) -> Any:
    bits = builder.bitcast(builder.fadd(whole, FLOATS([_ROUNDER + 127] * LANES)), _INTEGERS)
    return builder.bitcast(builder.shl(bits, _INTEGERS([23] * LANES)), FLOATS)


@_lanewise
def _exponent(builder: Any, x: Any) -> Any:
    biased = builder.ashr(builder.bitcast(x, _INTEGERS), _INTEGERS([23] * LANES))
    return builder.sitofp(builder.sub(biased, _INTEGERS([127] * LANES)), FLOATS)


@inlined
def exp(x: Lanes) -> Lanes:
    """Good to 4e-6. Saturates at e^±30, which keeps what follows finite and out of denormals."""
    x = at_most(at_least(x, -30.0), 30.0)
    whole = (x * (1 / _LOG_2) + _ROUNDER) - _ROUNDER
    r = x - whole * _LOG_2
    square = r * r
    series = (1.0 + r) + square * ((0.5 + r * (1 / 6)) + square * (1 / 24 + r * (1 / 120)))
    return series * _two_to(whole)


@inlined
def log(x: Lanes) -> Lanes:
    """For positive x, by the series of atanh."""
    whole = _exponent(x * 2**0.5)
    mantissa = x * _two_to(0.0 - whole)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    square = s * s
    return whole * _LOG_2 + s * (2.0 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7))))
