"""The `rejoinder` command. Heavy modules are imported by the command that needs them, so help is instant."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ..kb.errors import InputError
from .arguments import make_parser


def main(arguments: Sequence[str] | None = None) -> int:
    parser = make_parser()
    options = parser.parse_args(arguments)
    if options.version:
        print(import_module("importlib.metadata").version("rejoinder"))
        return 0
    if not options.command:
        parser.print_help()
        return 0
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are too small to share out
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a terminal may lack characters that the table has
    sys.path.append("")  # the owner's own classes may be in the working folder
    try:
        status = import_module(f"{__name__}.{options.command}").run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again on exit
        return 1
    except (InputError, OSError) as error:
        remedy = "" if isinstance(error, InputError) else "; check the path, its permissions and the disk"
        print(f"rejoinder: {' '.join(str(error).split())}{remedy}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return 130
    return status or 0
