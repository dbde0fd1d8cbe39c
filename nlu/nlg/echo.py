"""What the user has asked for as one noun phrase, such as "a Thai restaurant in Soho for four tonight"."""

from collections.abc import Sequence

from ...kb.constraints import Constraint
from ...kb.spec.schema import Task
from .phrases import Phrases, yes_no_kind
from .wordbook import WORDS, found, joined, with_article

_ADJECTIVES = ("colour", "brand", "cuisine", "genre", "kind")
_ORDER = ("origin", "destination", "venue", "place", "city", "region", "", "people", "date", "time", "nights")
_EVENING = 17 * 60


def noun_phrase(phrases: Phrases, wishes: Sequence[Constraint]) -> str:
    domain = phrases.domain
    by_task: dict[int, list[Constraint]] = {}
    for wish in wishes:
        if wish.slot in phrases.profiles and not is_a_note(phrases, wish):
            by_task.setdefault(domain.owners[wish.slot][0], []).append(wish)
    return joined([_for_task(phrases, domain.tasks[task], own) for task, own in sorted(by_task.items())])


def is_a_note(phrases: Phrases, wish: Constraint) -> bool:
    """A phone number or an address says nothing about the row, so it is no part of its description."""
    kind = phrases.domain.kinds.get(wish.slot)
    return kind in ("email", "phone", "private") or (kind == "name" and bool(phrases.domain.diary))


def _for_task(phrases: Phrases, task: Task, wishes: Sequence[Constraint]) -> str:
    def place(wish: Constraint) -> int:
        topic = phrases.profiles[wish.slot].topic.name
        return _ORDER.index(topic if topic in _ORDER else "") + len(_ORDER) * (topic in ("price", "guest"))

    name, noun, before, after = "", _noun(phrases, task, wishes), [], []
    for fact, wish in phrases.stated(sorted(wishes, key=place)).items():
        profile = phrases.profiles[wish.slot]
        if profile.topic.name == "name" and wish.op == "=":
            name = fact
        elif _is_an_adjective(phrases, wish, fact):
            before.append(fact)
        else:
            after.append(_following(phrases, wish, fact, wishes))
    if name:
        head = name + f" ({', '.join(before)})" * bool(before)
    elif noun:
        head = with_article(WORDS["qualified"].format(adjectives=" ".join(before), noun=noun).strip())
    elif any(phrases.profiles[wish.slot].topic.name == "kind" and wish.op == "=" for wish in wishes):
        head = " ".join(before)  # the kind says what it is
    else:
        head = WORDS["something"].format(joined(before)).strip()
    after = _run_together(_run_together(after, WORDS["with"]), WORDS["unlike"])
    return " ".join([head, *after])


def _noun(phrases: Phrases, task: Task, wishes: Sequence[Constraint]) -> str:
    """Failing the owner's noun, a name column such as "Room" says what a row is."""
    title = phrases.profiles[task.name_column]
    is_a_noun = title.topic.name == "name" and not set(title.label.split()) & set(WORDS["no_nouns"])
    noun = phrases.noun(task) if task.noun or phrases.domain.is_composite else title.label * is_a_noun
    return WORDS["booked_as"].get(noun, noun) if all(wish.slot in task.details for wish in wishes) else noun


def _is_an_adjective(phrases: Phrases, wish: Constraint, fact: str) -> bool:
    profile = phrases.profiles[wish.slot]
    if wish.op != "=" or profile.is_detail or found("linked", fact):
        return False
    if profile.slot.type == "yes/no":
        return yes_no_kind(profile) == "is"
    is_bare = fact == joined([phrases.value(wish.slot, value) for value in wish.values], "or")
    return is_bare and (profile.topic.name in _ADJECTIVES or bool(found("meaningless", profile.label)))


def _following(phrases: Phrases, wish: Constraint, fact: str, wishes: Sequence[Constraint]) -> str:
    profile, domain = phrases.profiles[wish.slot], phrases.domain
    number = domain.meaning(wish.slot, wish.values[0]) if wish.op == "=" and len(wish.values) == 1 else ""
    if isinstance(number, float) and not (number % 1 or profile.shares_topic):
        if profile.topic.name == "people" and 0 < number <= len(WORDS["counts"]):
            return WORDS["party"].format(WORDS["counts"][int(number) - 1])
        ahead = int(number) - domain.spec.today().toordinal()
        if profile.slot.type == "date" and 0 <= ahead < len(WORDS["near_days"]):
            times = (domain.meaning(w.slot, w.values[0]) for w in wishes if _is_a_start(phrases, w))
            is_evening = any(isinstance(time, float) and time >= _EVENING for time in times)
            return WORDS["tonight"] if is_evening and not ahead else WORDS["near_days"][ahead]
    if (link := WORDS["links"].get(profile.topic.name)) and profile.label not in fact and wish.op != "!=":
        return link.format(fact)
    if fact.startswith(WORDS["is"]["no"].format(label="")):
        return WORDS["unlike"].format(fact)
    is_a_place = profile.topic.name == "place" and wish.op == "=" and not profile.shares_topic
    return fact if is_a_place or found("linked", fact) else WORDS["with"].format(fact)


def _is_a_start(phrases: Phrases, wish: Constraint) -> bool:
    return phrases.profiles[wish.slot].slot.type == "time" and wish.op in ("=", ">", ">=")


def _run_together(parts: Sequence[str], form: str) -> list[str]:
    """Gives "with a pool and parking" for "with pool" and "with parking"."""
    lead = form.format("")
    things = [part for part in parts if part.startswith(lead)]
    bare = (thing.removeprefix(lead) for thing in things)
    together = lead + joined([with_article(one) if found("countable", one) else one for one in bare])
    return [together if part in things else part for part in parts if part not in things[1:]]
