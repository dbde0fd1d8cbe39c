"""Two compiler pipelines that reach into Numba. Where they do not fit a release, plain Numba compiles.

With them a first training compiles in half the time, and the simulator plays 1.6 times as fast.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

from numba.core.compiler import Compiler

Result = TypeVar("Result")
_are_on = True


def or_plainly(compile: Callable[[Any], Result], signature: Any) -> Result:
    """Compile with the hooks, or else without. A fault of the compiled code itself is raised again."""
    global _are_on
    try:
        return compile(signature)
    except Exception:
        were_on, _are_on = _are_on, False
        if not were_on:
            raise
    compiled = compile(signature)
    logging.getLogger("rejoinder").warning("this release of Numba is not known, so compiling is slower")
    return compiled


class RoutineCompiler(Compiler):
    """Leaves optimising and machine code to the kernel. Numba would do both at every level of calls."""

    def __init__(self, typing_context: Any, target_context: Any, library: Any, *rest: Any) -> None:
        if _are_on:
            library = target_context.codegen().create_library("routine")
            library._optimize_final_module = lambda: None
            library._finalize_final_module = lambda: setattr(library, "_finalized", True)
        super().__init__(typing_context, target_context, library, *rest)
        if _are_on:
            state: Any = self.state
            state.targetctx = state.targetctx.subtarget(get_executable=_no_executable)


def _no_executable(library: Any, *_: Any) -> Any:
    """Numba knows a routine by a built-in function of its own, which nothing calls."""
    library.finalize()
    return object().__sizeof__


class KernelCompiler(Compiler):
    """Makes the routines private to their kernel, so that calls pass only the parts of an array they use."""

    def __init__(self, typing_context: Any, target_context: Any, library: Any, *rest: Any) -> None:
        library = _kernel_library(target_context) if _are_on else library
        super().__init__(typing_context, target_context, library, *rest)


def _kernel_library(target_context: Any) -> Any:
    from llvmlite.binding import Linkage

    library = target_context.codegen().create_library("kernel")
    library.enable_object_caching()
    optimise = library._optimize_final_module

    def optimise_as_a_whole() -> None:
        for function in library._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        optimise()

    library._optimize_final_module = optimise_as_a_whole
    return library
