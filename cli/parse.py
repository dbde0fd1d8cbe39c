"""rejoinder parse"""

from argparse import Namespace

from ..agent.acts import to_json
from ..agent.json_lines import read_question
from ..training import load
from .output import answer_lines


def run(options: Namespace) -> None:
    agent = load(options.run).agent
    answer_lines(lambda line: {"acts": to_json(agent.parse(*read_question(line)))})
