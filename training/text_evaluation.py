"""Measuring with users who type. They are a thousand times slower than others, so they are shared out."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import joblib
import msgspec

from ..agent.acts import ActLike, AgentAct
from ..agent.protocols import Listener
from ..simulator.text import TextLevel
from .evaluation.evaluator import Evaluator, check_dialogues
from .evaluation.excerpt import is_long
from .evaluation.measurement import Played
from .folder import load
from .run import Run

_BLOCK = 250  # dialogues; it is fixed, so that the figures do not depend on the number of cores


class _Remembering:
    """Policies that meet the same users hear much the same, so each text is parsed once."""

    def __init__(self, listener: Listener) -> None:
        self._listener, self._parsed = listener, dict[bytes, Sequence[ActLike]]()

    def parse(self, text: str, context: Sequence[AgentAct]) -> Sequence[ActLike]:
        if (key := msgspec.json.encode([text, context])) not in self._parsed:
            self._parsed[key] = self._listener.parse(text, context)
        return self._parsed[key]


def play_typed(run: Run, users: Evaluator, dialogues: int, with_rule: bool) -> dict[str, Played]:
    """By policy. `run` was loaded from its folder, and `users` is its typing examiner."""
    check_dialogues(dialogues)
    blocks = [(with_rule, min(_BLOCK, dialogues - first), first) for first in range(0, dialogues, _BLOCK)]
    workers = min(joblib.cpu_count(), len(blocks) // 2)
    if workers < 2 or is_long(run.domain):  # each worker has to load the table
        parts = [_play(run, users, *block) for block in blocks]
    else:
        source = run.domain.path.parent, users.user, users.seed, secrets.token_hex()
        parts: Any = joblib.Parallel(workers)(joblib.delayed(_play_there)(source, block) for block in blocks)
    return {name: Played.joined([part[name] for part in parts]) for name in parts[0]}


def _play(run: Run, users: Evaluator, with_rule: bool, count: int, first: int) -> dict[str, Played]:
    users = replace(users, text=TextLevel(_Remembering(run.agent.language)))
    return {name: users.play(policy, count, first) for name, policy in run.policies(with_rule).items()}


def _play_there(source: tuple, block: tuple) -> dict[str, Played]:
    return _play(*_opened(*source), *block)


@lru_cache(maxsize=1)
def _opened(folder: Path, user: Any, seed: int, _call: str) -> tuple[Run, Evaluator]:
    """A worker outlives a call, and by the next the folder may hold another run."""
    run = load(folder)
    return run, run.evaluator(None, user, seed, text=True)
