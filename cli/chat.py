"""rejoinder chat"""

import contextlib
import json
import os
import shutil
import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from ..agent import Conversation, MemoryStore, Reply
from ..agent.acts import Bye, to_json
from ..agent.insight import explain
from ..agent.json_lines import for_users, read_line
from ..kb.errors import InputError
from ..kb.spec.schema import clock_at, read_moment
from ..training import Run, load
from .output import answer_lines, show

_SWITCH = "/explain"


def run(options: Namespace) -> None:
    (_chat_in_json if options.json else _chat_in_text)(load(options.run), options.explain)


def _explanation(loaded: Run, conversation: Conversation, reply: Reply) -> dict[str, Any]:
    return {"heard": to_json(reply.heard), **explain(conversation.state, reply.decision, loaded.policy)}


def _chat_in_json(loaded: Run, explains: bool) -> None:
    store = MemoryStore(loaded.agent)
    conversation, clock = None, None

    def answer(line: bytes) -> dict[str, Any]:
        nonlocal conversation, clock
        said, new, now = read_line(line)
        with clock_at(moment := read_moment(now) if now else clock):
            current = Conversation(loaded.agent, store=store) if new or conversation is None else conversation
            reply, conversation, clock = current.send(said), current, moment
        shown = for_users(reply.to_json(), loaded.domain)
        return shown | ({"explain": _explanation(loaded, current, reply)} if explains else {})

    answer_lines(answer)


def _chat_in_text(loaded: Run, explains: bool) -> None:
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401  (line editing, where the platform has it)

    conversation = Conversation(loaded.agent, store=MemoryStore(loaded.agent))
    _print(
        "",
        f"Type as you would to a person. Say help for hints and bye to leave; {_SWITCH} shows the workings.",
        "2",
    )
    reply = conversation.send("hello")
    _print("bot> ", reply.text, "36")
    with contextlib.suppress(EOFError):
        while not isinstance(reply.acts[-1], Bye):  # a booking may be changed, and a list turned down
            if (text := input("you> ")).strip() == _SWITCH:
                explains = not explains
                _print("     ", f"Explaining is {'on' if explains else 'off'}.", "2")
                continue
            try:
                reply = conversation.send(text)
            except InputError as error:
                _print("     ", f"({error})", "2")
                continue
            if explains:
                _print("     ", "\n".join(_workings(_explanation(loaded, conversation, reply), reply)), "2")
            _print("bot> ", reply.text, "36")


def _workings(found: dict[str, Any], reply: Reply) -> Iterator[str]:
    def brief(act: dict[str, Any]) -> str:
        fields = ", ".join(
            f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in act.items() if name != "act"
        )
        return f"{act['act']}({fields})" if fields else act["act"]

    beliefs = [f"{b['slot']} {b['op']} {b['value']} ({b['confidence']:.2f})" for b in found["beliefs"]]
    moves = [m["move"] + ("" if m["value"] is None else f" {m['value']:.1f}") for m in found["moves"]]
    yield f"heard  {'; '.join(map(brief, found['heard'])) or 'nothing'}"
    state = [*beliefs, *(f"any {name}" for name in found["any"]), f"{found['matches']:,} rows"]
    yield f"state  {'; '.join(state)}"
    yield f"moves  {'; '.join(moves) or 'the policy was not asked'}"
    acts = (f"{act['act']} {act.get('slot', '')}".strip() for act in to_json(reply.acts))
    yield f"acts   {'; '.join(acts)}"


def _print(lead: str, text: str, colour: str) -> None:
    """On a terminal, wrapped to its width and in colour."""
    indent, lines = " " * len(lead), text.split("\n")
    if sys.stdout.isatty():
        width = max(20, min(shutil.get_terminal_size().columns, 110) - len(lead) - 1)
        lines = [
            part
            for line in lines
            for part in textwrap.wrap(line, width, subsequent_indent="     " * line.startswith(" "))
        ]
    show(
        lead + f"\n{indent}".join(lines),
        colour=colour if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else "",
    )
