"""rejoinder parse"""

from argparse import Namespace
from typing import Any

from ..agent.acts import to_json
from ..agent.json_lines import read_question
from ..kb.spec.schema import clock_at, read_moment
from ..training import load
from .output import answer_lines


def run(options: Namespace) -> None:
    agent = load(options.run).agent

    def answer(line: bytes) -> dict[str, Any]:
        text, context, now = read_question(line)
        with clock_at(read_moment(now) if now else None):
            return {"acts": to_json(agent.parse(text, context))}

    answer_lines(answer)
