"""Keeping data near the processor: a large batch does not fit its nearest caches."""

import math
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, overload
from numpy.typing import DTypeLike, NDArray

from ..compiled import Record

_CACHE_LINE = 64


def prefetch(record: Record, offset: int) -> None:
    """A hint that the bytes at `offset` will soon be used. Outside compiled code it does nothing."""


@intrinsic
def _instruction(_context: Any, record: Any, offset: Any) -> Any:
    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        byte_pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        address = builder.gep(builder.bitcast(arguments[0], byte_pointer), [arguments[1]])
        shape = ir.FunctionType(ir.VoidType(), [byte_pointer, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [address, number(1), number(3), number(1)])  # to write, kept near, data

    return numba.void(record, offset), generate


@overload(prefetch)
def _compiled_prefetch(record: Any, offset: Any) -> Any:
    instruction: Any = _instruction

    def implementation(record: Any, offset: Any) -> Any:
        instruction(record, offset)

    return implementation


def aligned_zeros(shape: tuple[int, ...], kind: DTypeLike) -> NDArray:
    """An array that starts on a cache line, so that no vector read from it straddles two."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    raw = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + size].view(kind).reshape(shape)


def busy_offsets(record: np.dtype) -> NDArray[np.int64]:
    """The cache lines of a record that most turns touch: its plain fields, and the head of each array."""
    return np.unique(np.array(list(_heads(record, 0))) // _CACHE_LINE * _CACHE_LINE)


def _heads(kind: Any, start: int) -> set[int]:
    if kind.subdtype:
        length = 2 * _CACHE_LINE if kind.base.names else _CACHE_LINE
        return {
            *range(start, start + min(kind.itemsize, length), _CACHE_LINE // 2),
            *_heads(kind.base, start),
        }
    if kind.names:
        return {offset for field, at in kind.fields.values() for offset in _heads(field, start + at)}
    return {start}
