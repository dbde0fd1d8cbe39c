"""Doing without one of several tasks, and taking it up again."""

from collections.abc import Sequence

from ...kb.index.exact_lookup import NO_ROW
from .. import acts as a
from ..replies import Notice
from ..state import State


def skip_tasks(acts: Sequence[a.UserAct], state: State) -> list[Notice]:
    """Change the state's record, before the tracker hears the rest of the turn."""
    domain, dialogue, notices = state.terms.domain, state.dialogues[0], []
    tasks = dialogue["tasks"][: len(domain.tasks)]
    before = tasks["skipped"].copy()
    if a.has(acts, a.Restart) or (state.is_booked and a.has(acts, a.Inform | a.Prefer | a.Browse | a.Hello)):
        tasks["skipped"] = 0
    for act in acts if not state.is_booked else ():
        owners = domain.owners[domain.names[domain.number(act.slot)]] if isinstance(act, a.Inform) else []
        if isinstance(act, a.Switch) or (owners and tasks["skipped"][owners].all()):
            tasks["skipped"][owners[0] if owners else domain.task_number(act.task or "")] = 0
    for act in (act for act in acts if isinstance(act, a.Skip) and not state.is_booked):
        number = domain.task_number(act.task) if act.task else state.focus
        others = [other for other in range(len(tasks)) if other != number and not tasks[other]["skipped"]]
        if not (domain.tasks[number].optional and others):
            notices.append(Notice("booked_together", value=domain.tasks[number].name, count=len(others)))
            continue
        tasks[number]["skipped"], tasks[number]["fits"] = 1, 0
        tasks[number]["row"] = tasks[number]["chosen"] = NO_ROW
        dialogue["focus"] = others[0] if number == state.focus else state.focus
        notices.append(Notice("skipped", value=domain.tasks[number].name))
    dialogue["stale"] |= (before != tasks["skipped"]).any()
    return notices
