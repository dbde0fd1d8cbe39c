"""rejoinder chat"""

import contextlib
import json
import sys
from argparse import Namespace

from ..agent.lines import MAX_LINE_BYTES, read_line
from ..kb.errors import InputError
from ..nlu.keywords import HELP
from ..training import Run, load
from .output import show


def run(options: Namespace) -> None:
    (_chat_in_json if options.json else _chat_in_text)(load(options.run))


def _chat_in_json(loaded: Run) -> None:
    conversation = loaded.conversation()
    while line := sys.stdin.buffer.readline(MAX_LINE_BYTES + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):  # pass over what is left of a line that is too long
            rest = sys.stdin.buffer.readline(MAX_LINE_BYTES)
        try:
            said, new = read_line(line)
            current = loaded.conversation() if new else conversation
            answer, conversation = current.send(said).to_json(), current
        except InputError as error:
            answer = {"error": str(error)}
        print(json.dumps(answer), flush=True)


def _chat_in_text(loaded: Run) -> None:
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401  (line editing, where the platform has it)

    conversation = loaded.conversation()
    show(f"Slots: {', '.join(loaded.domain.names)}.", HELP, "")
    reply = conversation.send("hello")
    show(f"bot> {reply.text}")
    with contextlib.suppress(EOFError):
        while not reply.done:
            try:
                reply = conversation.send(input("you> "))
                show(f"bot> {reply.text}")
            except InputError as error:
                show(f"     ({error})")
