"""Whether a text that the tagger takes for a cancel or a restart says so. Either drops all the wishes."""

import re

from ...ontology.lexicon import Scan

_WAY_OUT = re.compile(
    r"cancel|stop|abort|never ?mind|forget|\boff\b|drop|undo|leave it|any ?more|longer|after all"
    r"|start|again|reset|\bnew\b|fresh|scratch|clear|wipe|begin|redo|scrap|erase|ignore|\btop\b|square one"
)
_STAYING = re.compile(r"(n't|\bnot|dont|no need)( \w+){0,2} (cancel|restart|start|stop|reset)")


def is_clear_way_out(scan: Scan) -> bool:
    return bool(_WAY_OUT.search(text := " ".join(scan.words))) and not _STAYING.search(text)
