"""The decorators behind all compiled code, and the cache that they share."""

import hashlib
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import platformdirs
from filelock import FileLock
from numba.core import config
from numba.core.caching import UserProvidedCacheLocator
from numba.core.options import DefaultOptions
from numba.extending import overload, register_jitable

from .numba_hooks import KernelCompiler, RoutineCompiler, or_plainly

Record: TypeAlias = Any  # one element of a structured array, changed in place
Array: TypeAlias = Any  # a NumPy array inside compiled code
Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")

# Compiled code never allocates, so it runs without reference counts, which would cost more than the work.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_OPTIONS |= {"_nrt": False} if hasattr(DefaultOptions, "_nrt") else {}


class Locator(UserProvidedCacheLocator):
    """Leaves the install's path out of the cache's, so that installs of one source share machine code."""

    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return Path(py_file).parent.name


def routine(function: Function) -> Function:
    """Let kernels call `function`. Called from Python it stays plain Python."""
    return cast(Function, register_jitable(pipeline_class=RoutineCompiler, **_OPTIONS)(function))


def either(usual: Callable[..., Result], special: Callable[..., Result]) -> Callable[..., Result]:
    """A routine of `(extra, *rest)`: `usual(*rest)` if `extra` is None, or else `special(extra, *rest)`.

    It is chosen while compiling, so that no kernel waits for the code that it does not use.
    """

    def without(extra: Any, *rest: Any) -> Result:
        return usual(*rest)

    def with_it(extra: Any, *rest: Any) -> Result:
        return special(extra, *rest)

    def chosen(extra: Any, *rest: Any) -> Result:
        return (without if extra is None else with_it)(extra, *rest)

    options: Any = _OPTIONS | {"pipeline_class": RoutineCompiler}

    @overload(chosen, jit_options=options)
    def _(extra: Any, *rest: Any) -> Any:
        return without if extra == numba.none else with_it

    return chosen


def kernel(function: Function) -> Function:
    """Compile `function` on its first call from Python, and keep the machine code on disk."""
    settings: Any = config
    if settings.DISABLE_JIT:
        return function
    usual = settings.CACHE_DIR, settings.CACHE_LOCATOR_CLASSES
    settings.CACHE_DIR = folder = _cache_folder(function.__module__.split(".")[1])
    settings.CACHE_LOCATOR_CLASSES = f"{__name__}.Locator"
    try:
        dispatcher: Any = numba.njit(nogil=True, cache=True, pipeline_class=KernelCompiler, **_OPTIONS)(
            function
        )
    finally:
        settings.CACHE_DIR, settings.CACHE_LOCATOR_CLASSES = usual
    compile_or_load = dispatcher.compile

    def compile_once(signature: Any) -> Any:
        """A process waits for code that another is compiling, which is sooner than starting again."""
        name = hashlib.sha256(f"{function.__module__} {function.__name__} {signature}".encode()).hexdigest()
        with FileLock(Path(folder, f"{name[:16]}.lock")):
            return or_plainly(compile_or_load, signature)

    dispatcher.compile = compile_once
    return dispatcher


def specialised(function: Function, *arguments: Any) -> Function:
    """A kernel for arguments of exactly these types. It skips Numba's slow check of them."""
    dispatcher: Any = function
    if not hasattr(dispatcher, "compile"):  # NUMBA_DISABLE_JIT
        return function
    return dispatcher.compile(tuple(map(numba.typeof, arguments)))


@cache
def _cache_folder(package: str) -> str:
    """Numba misses changes to a callee in another file, so the folder is named after their source too."""
    digest = hashlib.sha256(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    for folder in ("kb", "agent", package):
        for path in sorted((Path(__file__).parent.parent / folder).rglob("*.py")):
            source = path.read_bytes()
            if re.search(rb"@kernel|@overload|@routine|IntEnum|np\.dtype\(", source):
                digest.update(source)
    base = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("rejoinder")
    return str(Path(base, digest.hexdigest()[:16]))
