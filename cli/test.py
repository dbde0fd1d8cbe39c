"""rejoinder test"""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..agent.rehearsal import Played, Rehearsal, rehearse
from ..agent.scripts import GO_ON, MAX_CHARACTERS, Script, read_scripts
from ..kb.errors import InputError, reading
from ..training import load
from .output import show


def run(options: Namespace) -> int:
    scripts = [(path, script) for path in options.files for script in _read(path)]
    agent, broken = load(options.run).agent, 0
    aside = "# " * options.show  # so that what is shown can be saved as a script
    for path, script in scripts:
        with _in(path):
            rehearsal = rehearse(script, agent)
        if options.show:
            show(f"== {script.title}", *(line for turn in rehearsal.turns for line in _as_script(turn)), "")
        if rehearsal.differences:
            broken += 1
            show(*(aside + line for line in "\n".join(_report(path, script, rehearsal)).split("\n")), "")
    show(f"{aside}{len(scripts) - broken} of {len(scripts)} conversation(s) went as scripted.")
    return int(broken > 0)


def _read(path: Path) -> list[Script]:
    with reading(path), path.open(encoding="utf-8-sig") as file:
        text = file.read(MAX_CHARACTERS + 1)
    with _in(path):
        return read_scripts(text)


@contextmanager
def _in(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, {error}") from None


def _as_script(turn: Played) -> Iterator[str]:
    yield f"user: {turn.said}" if turn.is_typed else f"# {GO_ON} {turn.said}"
    yield from (f"  # {line}" for line in turn.reply.text.splitlines())
    facts = {name: fact for name, fact in turn.facts.items() if name != "wishes" and fact != "none"}
    yield from (f"  {name}: {fact}" for name, fact in facts.items() if turn.is_typed)


def _report(path: Path, script: Script, rehearsal: Rehearsal) -> Iterator[str]:
    def indented(text: str, width: int) -> str:
        return text.replace("\n", "\n" + " " * width)

    yield f"FAILED {script.title}"
    for turn in rehearsal.turns[: rehearsal.broken_after]:
        yield f"  user> {turn.said if turn.is_typed else f'({turn.said})'}"
        yield f"   bot> {indented(turn.reply.text, 8)}"
    for line, check, expected, found in rehearsal.differences:
        yield f"  {path}:{line}: {check}"
        yield f"    expected  {expected}"
        yield f"    found     {indented(found, 14)}"
