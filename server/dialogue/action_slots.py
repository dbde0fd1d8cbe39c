"""Between a conversation and an action: the slots that it sees, and what its answer does."""

import logging
from collections.abc import Sequence
from typing import Any

from ...agent import acts as a
from ...kb.domain import Domain
from ...kb.errors import InputError
from ...kb.privacy.masking import Mask, personal_values
from ..actions.runner import ActionOutcome
from ..monitoring import log
from ..runs.buttons import from_payload
from .draft import Draft


async def run_action(draft: Draft, name: str, slots: dict[str, Any]) -> ActionOutcome:
    """Run an action that sees `slots` as just set, on top of those that the conversation holds."""
    domain = draft.bot.domain
    held = {wish.slot: wish.value for wish in draft.state.constraints if wish.op == "="}
    known = dict.fromkeys(domain.tracked) | draft.session.slots | held | slots
    latest, channel = _latest_message(draft), "rest" if draft.sender else "socket"
    said = {"event": "user", "text": latest["text"], "parse_data": latest, "input_channel": channel}
    changes = [{"event": "slot", "name": slot, "value": value} for slot, value in slots.items()]
    tracker = {
        "sender_id": draft.sender or draft.conversation,
        "slots": known,
        "latest_message": latest,
        "events": [said, *changes],
        "latest_input_channel": channel,
        "latest_action_name": "action_listen",
    }
    declared = {slot: {"type": "any", "mappings": [{"type": "custom"}]} for slot in known}
    forms = {name.removeprefix("validate_"): {"required_slots": domain.tracked}}
    assert draft.service.actions
    mask = Mask(personal_values(known, domain.kinds))  # the action's error may quote them
    return await draft.service.actions.run(name, tracker, {"slots": declared, "forms": forms}, mask)


def _latest_message(draft: Draft) -> dict[str, Any]:
    """The owner's own intents go by their names and come first. Any other act goes by its kind."""
    own = [act for act in draft.heard if isinstance(act, a.Intent)]
    kinds = dict.fromkeys(act.__struct_config__.tag for act in draft.heard if not isinstance(act, a.Intent))
    ranking = [{"name": act.name, "confidence": _confidence(act)} for act in own]
    ranking += [{"name": kind, "confidence": 1.0} for kind in kinds]
    entities = [{"entity": act.slot, "value": act.value} for act in draft.heard if isinstance(act, a.Inform)]
    return {
        "text": draft.message.shown,
        "intent": ranking[0] if ranking else {"name": None, "confidence": 1.0},
        "intent_ranking": ranking,
        "entities": [*entities, *(entity for act in own for entity in act.entities)],
    }


def relay(draft: Draft, outcome: ActionOutcome) -> None:
    """Pass on the action's messages, and keep the slots of its own for later actions."""
    kept = {} if outcome.resets_slots else draft.session.slots
    own = {name: value for name, value in outcome.slots.items() if name not in draft.bot.domain.tracked}
    draft.session.slots = {name: value for name, value in (kept | own).items() if value is not None}
    for utterance in outcome.utterances:
        draft.lines += utterance.lines
        for title, payload in utterance.buttons:
            text = title if payload.startswith("/") else payload  # an intent of Rasa's means nothing here
            acts = from_payload(payload)
            draft.buttons.append({"title": title, **({"acts": acts} if acts else {"text": text})})
        if utterance.attachments:
            draft.extras["attachments"] = [*draft.extras.get("attachments", ()), *utterance.attachments]


def acts_for(draft: Draft, slots: dict[str, Any]) -> list[a.UserAct]:
    """The acts that set the domain's slots as an action did. A detail cannot be emptied."""
    domain, acts = draft.bot.domain, []
    for name, value in slots.items():
        if value is None and name in domain.searchable:
            acts.append(a.DontCare(name))
        elif value is not None and name in domain.tracked:
            try:
                acts += a.user_acts([{"act": "inform", "slot": name, "value": value, "button": True}])
            except InputError as error:
                log("an action set a slot to no value", logging.WARNING, slot=name, cause=str(error))
    return acts


async def validated(draft: Draft, name: str, heard: Sequence[a.UserAct]) -> Sequence[a.UserAct]:
    """The user's acts, less the values that the action refuses, and with those that it changes or sets."""
    others, given = _plain_values(draft.bot.domain, heard)
    if not given:
        return heard
    outcome = await run_action(draft, name, {slot: act.value for slot, act in given.items()})
    relay(draft, outcome)
    verdicts = outcome.slots if outcome.result == "done" else dict.fromkeys(given)
    changes = {slot: v for slot, v in verdicts.items() if slot not in given or _differs(v, given[slot].value)}
    refused = [slot for slot in given if changes.get(slot, "") is None]
    if outcome.result in ("failed", "unknown"):
        draft.tell("check_failed")
    elif refused and not outcome.utterances:
        draft.tell("value_refused", label=draft.bot.labels[refused[0]])
    accepted = [act for slot, act in given.items() if slot not in changes]
    corrected = acts_for(draft, {slot: value for slot, value in changes.items() if slot not in refused})
    # An aside makes the agent ask again, and keeps a yes that came with the refused value from booking.
    return [*others, *accepted, *corrected, *([a.Repeat()] if refused else [])]


def _plain_values(domain: Domain, heard: Sequence[a.UserAct]) -> tuple[list[a.UserAct], dict[str, a.Inform]]:
    """The other acts, and one value for each slot: a rival reading would get past the action unseen."""
    others, given = [], dict[str, a.Inform]()
    for act in heard:
        slot = domain.names[domain.number(act.slot)] if isinstance(act, a.Inform) else ""
        if not isinstance(act, a.Inform) or act.op != "=" or domain.slots[slot].type == "list":
            others.append(act)
        elif slot not in given or _confidence(act) >= _confidence(given[slot]):
            given[slot] = act
    return others, given


def _confidence(act: a.Inform | a.Intent) -> float:
    return 1 if act.confidence is None else act.confidence


def _differs(value: Any, given: Any) -> bool:
    return (tuple(value) if isinstance(value, list) else value) != given
