"""The decorators behind all compiled code, and the cache that they share."""

import hashlib
import os
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import platformdirs
from filelock import FileLock
from llvmlite.binding import Linkage
from numba.core import config
from numba.core.caching import FunctionCache, UserProvidedCacheLocator
from numba.core.compiler import Compiler
from numba.core.runtime.nrt import rtsys
from numba.extending import overload, register_jitable

Record: TypeAlias = Any  # one element of a structured array, changed in place
Array: TypeAlias = Any  # a NumPy array inside compiled code
Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")

# Compiled code never allocates, so it runs without reference counts, which would cost more than the work.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _RoutineCompiler(Compiler):
    """Leaves optimising and machine code to the kernel. Numba would do both at every level of calls."""

    def __init__(self, typing_context: Any, target_context: Any, _library: Any, *rest: Any) -> None:
        library = target_context.codegen().create_library("routine")
        library._optimize_final_module = lambda: None
        library._finalize_final_module = lambda: setattr(library, "_finalized", True)
        super().__init__(typing_context, target_context, library, *rest)
        state: Any = self.state
        state.targetctx = state.targetctx.subtarget(get_executable=_no_executable)


def _no_executable(library: Any, *_: Any) -> Any:
    """Numba knows a routine by a built-in function of its own, which nothing calls."""
    library.finalize()
    return object().__sizeof__


class _KernelCompiler(Compiler):
    """Makes the routines private to their kernel, so that calls pass only the parts of an array they use."""

    def __init__(self, typing_context: Any, target_context: Any, _library: Any, *rest: Any) -> None:
        library = target_context.codegen().create_library("kernel")
        library.enable_object_caching()
        optimise = library._optimize_final_module

        def optimise_as_a_whole() -> None:
            for function in library._final_module.functions:
                if function.linkage == Linkage.linkonce_odr:
                    function.linkage = Linkage.internal
            optimise()

        library._optimize_final_module = optimise_as_a_whole
        super().__init__(typing_context, target_context, library, *rest)


class Locator(UserProvidedCacheLocator):
    """Leaves the install's path out of the cache's, so that installs of one source share machine code."""

    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return Path(py_file).parent.name


class _Cache(FunctionCache):
    """Loads machine code without first importing all that Numba needs to compile, which takes 0.4 s."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)

    def compiled_once(self, compile_or_load: Callable[[Any], Result], signature: Any) -> Result:
        """A process waits for code that another is compiling, which is sooner than starting again."""
        name = hashlib.sha256(f"{self._impl.filename_base} {signature}".encode()).hexdigest()[:16]
        with FileLock(Path(self.cache_path, f"{name}.lock")):
            return compile_or_load(signature)


def routine(function: Function) -> Function:
    """Let kernels call `function`. Called from Python it stays plain Python."""
    return cast(Function, register_jitable(pipeline_class=_RoutineCompiler, **_OPTIONS)(function))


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

    options: Any = _OPTIONS | {"pipeline_class": _RoutineCompiler}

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
    settings.CACHE_DIR = _cache_folder(function.__module__.split(".")[1])
    settings.CACHE_LOCATOR_CLASSES = f"{__name__}.Locator"
    try:
        dispatcher: Any = numba.njit(nogil=True, pipeline_class=_KernelCompiler, **_OPTIONS)(function)
        dispatcher._cache = _Cache(function)
        dispatcher.compile = partial(dispatcher._cache.compiled_once, dispatcher.compile)
        return dispatcher
    finally:
        settings.CACHE_DIR, settings.CACHE_LOCATOR_CLASSES = usual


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
        for path in sorted((Path(__file__).parent.parent / folder).glob("*.py")):
            source = path.read_bytes()
            if re.search(rb"@kernel|@overload|@routine|np\.dtype\(", source):
                digest.update(source)
    base = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("rejoinder")
    return str(Path(base, digest.hexdigest()[:16]))
