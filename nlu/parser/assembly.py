"""From all that was heard in a message to its acts."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from msgspec.structs import replace

from ...agent import acts as a
from ...kb.constraints import Constraint
from ...kb.spec.schema import Direction
from ...kb.tables.values import normal, spell
from ..ontology.lexicon import Lexicon, Scan, Sense, synonym_groups
from ..ontology.slot_profiles import Profile
from ..text.tokens import WORDS, commonness, key, split, stem
from .labels import SMALL_TALK
from .message import Heard, Message

_OPENING = (a.Hello, a.Restart, a.Affirm, a.Deny)
_CLOSING = (
    a.Unsure,
    a.Alternatives,
    a.Browse,
    a.Help,
    a.Human,
    a.Repeat,
    a.Cancel,
    a.Change,
    a.Recall,
    a.Thanks,
    a.Bye,
)
PLAIN_ACTS: dict[str, a.UserAct] = {
    str(kind.__struct_config__.tag): kind() for kind in (*_OPENING, *_CLOSING)
}
_THRESHOLDS = {"restart": 0.75, "cancel": 0.7, "bye": 0.6, "skip": 0.6}  # these cost more when wrong
_LAST_RESORT = 0.25  # for an act that costs little, if nothing else was heard
_UNASKED = 0.7  # leaving a slot open that was not asked for drops any wish that it holds
_ONE_OF_TWO = 0.6
_EVERYDAY = 5.5  # on the Zipf scale, as "does" and "any" are
_PRICE_LEVELS = 3  # the first groups of synonyms, cheapest first


def assembled(message: Message, found: Sequence[Heard], lexicon: Lexicon) -> list[a.UserAct]:
    chances, profiles = message.tagging.acts, lexicon.profiles
    labels = {label for label, chance in chances.items() if chance > _THRESHOLDS.get(label, 0.5)}
    slot_acts = _likeliest(message.tagging.slot_acts)
    if "hello" in labels:  # "good morning" is a greeting, though a film may be called that
        found = [heard for heard in found if not _is_the_message(heard.act, message)]
    given = {
        heard.act.slot for heard in found if isinstance(heard.act, a.Inform) and heard.span.role != "about"
    }
    about_slots = [
        act
        for kind, name, chance in slot_acts
        if name not in given or kind in ("ask", "lowest", "highest")
        for act in _about_a_slot(kind, profiles[name], chance, message, lexicon)
        if not (isinstance(act, a.Inform) and name in given)
    ]
    if sum(isinstance(act, a.DontCare) for act in about_slots) > 1 and message.asked in profiles:
        # "Any time is fine" does not also leave open the name that was asked for.
        is_needed = profiles[message.asked].needs_one_value
        about_slots = [act for act in about_slots if not (is_needed and act == a.DontCare(message.asked))]
    # "Cheap" is no wish that fits no slot, if it was heard as one for the lowest price.
    said = {act.slot for act in about_slots if isinstance(act, a.Prefer | a.Inform | a.Question)}
    named = {m.start for m in message.scan.mentions if any(entry.slot in said for entry in m.entries)}
    found = [
        h for h in found if not isinstance(h.act, a.Unsearchable) or named.isdisjoint(range(*h.span[:2]))
    ]
    questions = [a.Ask(text, message.about) for text in _questions(message)]
    if len(questions) == 1 and not about_slots:
        about_slots = _about_a_member(message, lexicon)
    if a.has(about_slots, a.Question) and len(questions) == 1 and _is_all_asked(message):
        questions = []  # the one question is the slot's
    # Whoever opens with a question on a row's cell has come for that row. Any other question changes nothing.
    is_opening = message.move is None or (isinstance(message.move, a.ReqMore) and message.move.opening)
    if questions or (not is_opening and a.has([*about_slots, *(heard.act for heard in found)], a.Question)):
        found = [heard for heard in found if heard.span.role != "about" or not message.about]
    acts = [*_merged(message.scan, found, profiles), *about_slots]
    acts = [one for act in _once_each(acts) for one in _about_rows(act, message, lexicon)] + questions
    if acts:
        labels -= {"help", "repeat", "offtopic", "chat"} | (
            set() if isinstance(message.move, a.Offer) else {"unsure"}
        )
    if any(getattr(act, "slot", None) == message.asked for act in about_slots) and isinstance(
        message.move, a.Request
    ):
        labels -= {"affirm", "deny"}
    if any(heard.span[:2] == (0, len(message.scan.words)) and _is_a_sure_value(heard) for heard in found):
        labels -= {"affirm", "deny"}  # the whole message is a value, however much it looks like a no
    if questions and acts == questions and not isinstance(message.move, a.Confirm):
        labels -= {"affirm", "deny", "unsure"}  # the no in "no, but is there a lift?" turns nothing down
    if not (acts or labels) and message.listed:
        acts = _by_its_adjective(message.scan, profiles)
    if not (acts or labels) and chances[best := max(chances, key=chances.__getitem__)] > _LAST_RESORT:
        labels = {best} - _THRESHOLDS.keys() - {"affirm"}
    if "affirm" in labels and len(message.listed) == 1 and not a.has(acts, a.Inform | a.Pick):
        labels, acts = labels - {"affirm"}, [a.Pick(1), *acts]
    plain = [act for name, act in PLAIN_ACTS.items() if name in labels]
    talk = sorted(labels.intersection(SMALL_TALK), key=chances.__getitem__)[-1:]
    acts = [
        *(act for act in plain if isinstance(act, _OPENING)),
        *_turning(message.scan, labels, acts, lexicon),
        *acts,
        *(a.SmallTalk(kind) for kind in talk),  # pyright: ignore[reportArgumentType]
        *(act for act in plain if isinstance(act, _CLOSING)),
    ]
    return acts or [a.Repeat()] * ("seek" in labels)  # understood, though it asks for nothing in particular


def _by_its_adjective(scan: Scan, profiles: Mapping[str, Profile]) -> list[a.UserAct]:
    """After a list, a word such as "cheaper" that suits one column alone says which end is wanted."""
    found = {
        a.Prefer(entry.slot, "low" if entry.value == "low" else "high")
        for mention in scan.mentions
        for entry in mention.entries
        if entry.sense == Sense.ADJECTIVE
        and profiles[entry.slot].is_ordered
        and profiles[entry.slot].is_searchable
    }
    return [*found] if len(found) == 1 else []


def _is_the_message(act: a.UserAct, message: Message) -> bool:
    """Whether a value that was not asked for is all that was said."""
    if not isinstance(act, a.Inform) or act.slot == message.asked:
        return False
    return key(split(str(act.value))) == key(message.scan.words)


def _is_a_sure_value(heard: Heard) -> bool:
    return isinstance(heard.act, a.Inform) and (heard.act.confidence or 0) > 0.5


def _likeliest(slot_acts: Sequence[tuple[str, str, float]]) -> list[tuple[str, str, float]]:
    """One "cheaper" or "nearest" is about one slot, though the tagger may hear it of several."""
    orders = [one for one in slot_acts if "low" in one[0] or "high" in one[0]]
    likeliest = max(orders, key=lambda one: one[2], default=None)
    return [one for one in slot_acts if one not in orders or one is likeliest]


def _once_each(acts: Sequence[a.UserAct]) -> list[a.UserAct]:
    """A question about one member of a list stands for one about the list."""
    covered = [a.Question(act.slot) for act in acts if isinstance(act, a.Question) and act.value]
    return [act for act in dict.fromkeys(acts) if act not in covered]


def _questions(message: Message) -> Iterator[str]:
    scan = message.scan
    for start, stop in message.tagging.questions:
        cuts = [place + 1 for place in range(start + 2, stop - 3) if _ends_a_question(scan.words, place)]
        for first, last in pairwise([start, *cuts, stop]):
            if sum(map(str.isalpha, scan.words[first:last])) >= min(2, sum(map(str.isalpha, scan.words))) > 0:
                yield scan.quote(first, last)


def _about_a_member(message: Message, lexicon: Lexicon) -> list[a.UserAct]:
    """With no FAQ to look in, "does it have parking?" is about the list that has "Free Parking"."""
    domain, (start, stop) = lexicon.domain, message.tagging.questions[0]
    words = [word for word in message.scan.words[start:stop] if stem(word) and commonness(word) < _EVERYDAY]
    if domain.spec.questions.faq or domain.spec.questions.documents or not (message.shown and words):
        return []
    lists = (name for name in domain.searchable if domain.slots[name].type == "list")
    holder = next((name for name in lists if len(lexicon.values_with(words, name))), None)
    return [a.Question(holder, " ".join(words))] if holder else []


def _is_all_asked(message: Message) -> bool:
    """Whether the side question leaves too few words to ask anything else."""
    (start, stop), words = message.tagging.questions[0], message.scan.words
    return sum(map(str.isalpha, words[:start] + words[stop:])) < 2 and set(WORDS["and"]).isdisjoint(words)


def _ends_a_question(words: Sequence[str], place: int) -> bool:
    return words[place] == "?" or (words[place] == "," and words[place + 1] in WORDS["and"])


def _about_rows(act: a.UserAct, message: Message, lexicon: Lexicon) -> list[a.UserAct]:
    if not (isinstance(act, a.Question) and message.subjects):
        return [act]
    names = [normal(spell(message.shown.get(task.name_column) or "")) for task in lexicon.domain.tasks]
    return [
        act if normal(one) in names else replace(act, about=one) for one in dict.fromkeys(message.subjects)
    ]


def _about_a_slot(
    kind: str, profile: Profile, chance: float, message: Message, lexicon: Lexicon
) -> list[a.UserAct]:
    name, confidence = profile.name, round(min(chance, 0.99), 3)
    if kind == "options" and profile.slot.kind in ("name", "phone", "email"):
        return []  # there are none to choose from
    if kind in ("ask", "options"):
        return [a.Question(name) if kind == "ask" else a.Options(name)]
    if profile.slot.use == "show":
        return []
    if kind in ("any", "unknown") and name != message.asked and chance < _UNASKED:
        return []
    if kind in ("any", "unknown"):
        is_hesitant = profile.needs_one_value and isinstance(message.move, a.Confirm)
        return [a.Unsure() if is_hesitant else a.DontCare(name) if kind == "any" else a.DontKnow(name)]
    if kind in ("yes", "no"):
        return [a.Inform(name, kind, confidence=confidence)] * (profile.slot.type == "yes/no")
    direction: Direction = "low" if "low" in kind else "high"
    offered = message.shown.get(name) if kind.endswith("er") else None
    if not profile.is_ordered:
        levels = _levels(profile, lexicon)[:: 1 if direction == "low" else -1]
        better = levels[: levels.index(offered)] if offered in levels else []
        return (
            [a.Inform(name, tuple(better) if better[1:] else levels[0], confidence=confidence)]
            if levels
            else []
        )
    if offered is not None and not isinstance(lexicon.domain.meaning(name, offered), str):
        return [a.Inform(name, offered, "<" if direction == "low" else ">", confidence)]
    if profile.needs_one_value:  # the agent explains what it needs
        return [a.DontCare(name)]
    if kind.startswith("which") and message.listed:
        return [a.Compare(name, direction)]
    return [_or_its_namesake(a.Prefer(name, direction), message, lexicon)]


def _or_its_namesake(act: a.Prefer, message: Message, lexicon: Lexicon) -> a.UserAct:
    """One noun can mean two columns, as "mileage" means both distance and economy."""
    scan, profiles = message.scan, lexicon.profiles
    named = (
        (m, {e.slot for e in m.entries if Sense.SYNONYM < e.sense <= Sense.TOPIC_NOUN}) for m in scan.mentions
    )
    own = [(mention, slots) for mention, slots in named if act.slot in slots]
    shared = (
        set.intersection(*(slots for _, slots in own)) if own and message.asked != act.slot else set[str]()
    )
    rivals = [
        a.Prefer(name, act.value)
        for name in sorted(shared & set(lexicon.domain.ordered))
        if (topic := profiles[name].topic) is not profiles[act.slot].topic
        if (topic.bare, act.value) != ("<=", "high")  # nobody wants the most of what is better when less
    ]
    return a.Ambiguous(scan.quote(*own[0][0][:2]), (act, *rivals[:4])) if rivals else act


def _levels(profile: Profile, lexicon: Lexicon) -> list[str]:
    """A text column's words for cheap, moderate and expensive, if it has them."""
    named = (lexicon.entries.get(key(split(group[0]))) for group in synonym_groups()[:_PRICE_LEVELS])
    own = (
        [e.value for e in entries if e.sense <= Sense.SYNONYM and e.slot == profile.name] for entries in named
    )
    return [values[0] for values in own if values]


def _merged(scan: Scan, found: Sequence[Heard], profiles: Mapping[str, Profile]) -> list[a.UserAct]:
    """Makes one wish of "Thai or Indian" and of "wifi and a terrace". "Greek, not Thai" wants Greek."""
    informs = [heard for heard in found if isinstance(heard.act, a.Inform) and heard.span.role != "else"]
    wanted = {h.act.slot for h in informs if isinstance(h.act, a.Inform) and h.act.op == "="}
    acts: list[a.UserAct] = []
    latest: dict[
        tuple[str, bool], int
    ] = {}  # for each slot, the places in `acts` of what is wanted and refused
    for act, span in found:
        if not isinstance(act, a.Inform) or act.op[0] in "<>":
            acts += [act] * (span.role != "else")
            continue
        profile, is_refused = profiles[act.slot], act.op == "!="
        is_list, place = profile.slot.type == "list", latest.get((act.slot, is_refused))
        if act.slot in wanted and (span.role == "else" or (is_refused and not is_list)):
            continue
        own = [heard.span for heard in informs if getattr(heard.act, "slot", None) == act.slot] or [span]
        between = scan.words[own[0].stop : own[-1].start]
        is_one_of = isinstance(act.value, tuple) or any(word in between for word in WORDS["or"])
        adds_up = profile.topic.name == "feature" or any(word in scan.words for word in WORDS["also"])
        if place is None:
            latest[act.slot, is_refused] = len(acts)
            acts.append(
                replace(act, op="all") if is_list and act.op == "=" and adds_up and not is_one_of else act
            )
            continue
        first = acts[place]
        assert isinstance(first, a.Inform)
        values = tuple(dict.fromkeys(Constraint("", first.value).values + Constraint("", act.value).values))
        if profile.needs_one_value:
            acts[place] = _one_detail(first, act, profile, is_one_of)
        elif values[1:]:
            op = "!=" if is_refused else "contains" if "contains" in (first.op, act.op) else "="
            op = (
                "all"
                if (
                    (is_list or _is_a_service(profile))
                    and op == "="
                    and not is_one_of
                    and not isinstance(first.value, tuple)
                )
                or first.op == "all"
                else op
            )
            acts[place] = a.Inform(
                act.slot, values[: a.MAX_VALUES], op, min(first.confidence or 1, act.confidence or 1)
            )
    return acts


def _is_a_service(profile: Profile) -> bool:
    """On a schedule, "a cut and a colour" asks for both."""
    domain = profile.domain
    return bool(domain and domain.diary) and profile.slot.required and profile.topic.name == "name"


def _one_detail(first: a.Inform, second: a.Inform, profile: Profile, is_a_choice: bool) -> a.Inform:
    """Two parts of a name are one. Otherwise the surer value stands, and in doubt."""
    if first.value == second.value:
        return first
    if profile.slot.kind == "name" and " " not in f"{first.value}{second.value}":
        return replace(first, value=f"{first.value} {second.value}")
    if is_a_choice:  # the agent explains that it needs one
        return replace(first, value=Constraint("", first.value).values + Constraint("", second.value).values)
    surer = max(second, first, key=lambda act: act.confidence or 0)
    return replace(surer, confidence=min(surer.confidence or 1, _ONE_OF_TWO))


def _turning(scan: Scan, labels: set[str], acts: Sequence[a.UserAct], lexicon: Lexicon) -> list[a.UserAct]:
    """The task that a message turns to or skips, by the noun for its rows. A question turns to none."""
    tasks = ({entry.value for entry in m.entries if entry.sense == Sense.THING} for m in scan.mentions)
    named = [(m.stop, own.pop()) for m, own in zip(scan.mentions, tasks, strict=True) if len(own) == 1]
    if not lexicon.domain.is_composite or a.has(acts, a.Question | a.Ask):
        return []
    if "skip" in labels:
        return [a.Skip(task=named[0][1] if named else None)]
    if "cancel" in labels and len({task for _, task in named}) > 1:
        return []
    first = next((place for place, word in enumerate(scan.words) if word in WORDS["first"]), None)
    if first is not None:
        named.sort(key=lambda pair: abs(pair[0] - first))
    elif labels & PLAIN_ACTS.keys() - {"hello"}:  # "the flight is fine, show me another hotel"
        named.reverse()
    return [a.Switch(task=task) for _, task in named[:1]]
