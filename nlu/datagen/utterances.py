"""Things that users might say in a domain, drawn at random, for the tagger to learn from."""

from collections.abc import Callable
from datetime import date
from functools import cache, lru_cache
from random import Random
from typing import cast

from ...agent import acts as a
from ...kb.constraints import Constraint
from ...kb.spec.schema import Direction, Op, Slot, SlotType
from ...kb.tables.values import Value, spell, words
from ..models.encoder import Encoder
from ..models.features import Features, Floats
from ..models.labels import PLAIN_ACTS, Role, Utterance
from ..ontology.slot_profiles import TELLING_TOPICS, Profile, topics
from ..text.tokens import FUNCTION_WORDS
from .user_nlg import UserNLG
from .utterance_builder import english_word, english_words

# After each move, how often users do what. A name is a plain act, or a method of `UtteranceGenerator`.
_USUAL = (
    "wishes:30 any:3 question:2 options:2 foreign:3 stranger:2 named:1.5 "
    "offtopic:8 gibberish:1 further:1 swap:1 hello:1 help:1 "
    "human:0.6 repeat:0.5 cancel:1 restart:1 thanks:1 bye:1.5 "
    "browse:1.5 alternatives:1 affirm:1 deny:1 unsure:0.5"
)
_AFTER = {
    "start": "wishes:40 hello:5 browsing:6 foreign:4",
    "request": "answer:75 open:22 deny:3 affirm:2 stranger:8",
    "confirm": "affirm:40 deny:30 answer:10 unsure:4 open:3",
    "offer": (
        "affirm:45 deny:20 question:35 alternatives:14 browse:5 "
        "further:10 unsure:20 swap:3 thanks:3 compare:1"
    ),
    "results": "pick:45 compare:10 alternatives:5 browse:5 deny:4 question:4 further:3",
    "nomatch": "pick:15 any:12 swap:8 bye:8 deny:3 compare:2 options:3",
    "reqmore": "deny:45 affirm:4 question:5 thanks:3",
    "book": "thanks:20 bye:15 question:15 cancel:8 deny:8",
}
_MOVE_SHARES = (20, 28, 8, 20, 6, 7, 8, 3)
_LEADS_ON = {"affirm": 0.3, "deny": 0.45, "hello": 0.7, "thanks": 0.5, "answer": 0.2, "open": 0.3, "any": 0.4}
_LEADS_ON |= {
    "wishes": 0.18,
    "switch": 0.4,
    "browsing": 0.7,
    "pick": 0.1,
    "question": 0.1,
    "restart": 0.15,
    "alternatives": 0.15,
}
_FOLLOWERS = "wishes:60 question:12 any:8 foreign:8 thanks:5 closing:3 alternatives:2 browse:2 further:2"


@cache
def _shares(*tables: str) -> tuple[list[str], list[float]]:
    pairs = [entry.split(":") for table in tables for entry in table.split()]
    return [name for name, _ in pairs], [float(share) for _, share in pairs]


@lru_cache(maxsize=1)
def _uncommon_words(encoder: Encoder) -> tuple[list[str], Floats]:
    found = english_words()[1200:]
    return found, encoder.word_vectors(found)


class UtteranceGenerator:
    def __init__(self, features: Features, seed: int) -> None:
        lexicon, self._draw = features.lexicon, Random(seed)
        alike = features.strangers(*_uncommon_words(features.encoder)) if features.encoder else {}
        self._speaker = UserNLG(lexicon, "train", self._draw, alike)
        self._all = list(lexicon.profiles.values())
        self._tracked = [p for p in self._all if p.is_detail or (p.is_searchable and p.values)]
        self._weights = [0.12 + lexicon.domain.care.get(p.name, 0.6) for p in self._tracked]
        self._columns = [p for p in self._tracked if not p.is_detail] or self._tracked
        self._ordered = [p for p in self._columns if p.is_ordered or p.topic.name == "price"]
        had = {p.topic.name for p in self._all} - {"kind"}
        had |= {"place", "city", "region"} if had & {"city", "origin", "destination"} else set()
        had |= {"time", "rating", "stars"} & {
            "time" * bool(had & {"leaving", "arriving"}),
            "stars" * ("rating" in had),
            "rating" * ("stars" in had),
        }
        self._absent = []
        for topic in topics().values():
            if (
                topic.name not in had
                and (topic.samples or topic.name == "date")
                and topic.name not in ("link", "description")
            ):
                kind = cast(SlotType, topic.types[0])
                label = topic.columns[0]
                profile = Profile(f"\0{topic.name}", Slot(type=kind), topic, label)
                self._absent += [profile] * (
                    8
                    if topic.name in ("kind", "feature")
                    else 3
                    if topic.name in ("people", "date", "time", "nights")
                    else 1
                )
                self._speaker.profiles[profile.name] = profile
        self._asked: Profile | None = None
        self._tasks = [task.name for task in lexicon.domain.tasks]

    def utterance(self, about_the_table: bool = False) -> Utterance:
        draw, speaker = self._draw, self._speaker
        (stage,) = draw.choices(list(_AFTER), _MOVE_SHARES)
        speaker.begin(self._move(stage))
        (kind,) = draw.choices(*_shares(_USUAL, _AFTER[stage], "switch:8" * (len(self._tasks) > 1)))
        kind = "wishes" if about_the_table and kind in ("offtopic", "gibberish") else kind
        said, done = self._sentences(kind), {kind}
        while speaker.chance(_LEADS_ON.get(kind, 0)) and len(done) < 3:
            (kind,) = draw.choices(*_shares(_FOLLOWERS))
            kind = "bye" if done & {"thanks", "deny"} and speaker.chance(0.2) else kind
            if kind in done - {"wishes"}:
                break
            joint = (
                "but " if done == {"affirm"} and kind in ("wishes", "foreign") and speaker.chance(0.4) else ""
            )
            more = self._sentences(kind)
            said, done = [*said, joint + more[0], *more[1:]], done | {kind}
        if not done & {"affirm", "offtopic", "gibberish", "unsure"} and speaker.chance(0.1):
            said.insert(draw.choice((0, len(said))), speaker.rule("chatter"))
        return speaker.finish(said)

    def _move(self, stage: str) -> a.AgentAct | None:
        self._asked = self._some(1)[0] if stage in ("request", "confirm") else None
        heard = tuple(Constraint(p.name, "") for p in self._some(self._draw.randrange(3)))
        name = self._asked.name if self._asked else ""
        return {
            "start": None,
            "request": a.Request(name, {}, heard),
            "confirm": a.Confirm(name, "", "="),
            "offer": a.Offer({}, 1, ""),
            "results": a.Results((), 0),
            "nomatch": a.NoMatch((), heard),
            "reqmore": a.ReqMore(heard),
            "book": a.Book({}, 1, ""),
        }[stage]

    def _sentences(self, kind: str) -> list[str]:
        if kind in PLAIN_ACTS:
            return self._speaker.sentences([PLAIN_ACTS[kind]])
        make: Callable[[], list[a.UserAct] | str] = getattr(self, kind if kind == "offtopic" else f"_{kind}")
        return [made] if isinstance(made := make(), str) else self._speaker.sentences(made)

    def _some(self, count: int) -> list[Profile]:
        return list(dict.fromkeys(self._draw.choices(self._tracked, self._weights, k=count)))

    def _value(self, profile: Profile) -> Value:
        draw, kind = self._draw, profile.slot.type
        if profile.values:
            return profile.values[int(len(profile.values) * draw.random() ** 2)]
        if kind == "date":
            return date.fromordinal(740_000 + draw.randrange(2000)).isoformat()
        if kind == "time":
            return f"{draw.randrange(6, 23)}:{draw.choice(('00', '00', '15', '30', '45'))}"
        if kind == "number":
            low, high = map(float, profile.topic.samples if "number" in profile.topic.types[:1] else (1, 9))
            return round(low + (high - low) * draw.random() ** 2 * draw.choice((1,) * 7 + (4,)))
        return draw.choice(
            ("yes", "no")
            if kind == "yes/no"
            else profile.topic.samples or [english_word(draw), *topics()["kind"].samples[::4]]
        )

    def _informs(self, profile: Profile) -> list[a.UserAct]:
        draw, name, value = self._draw, profile.name, self._value(profile)
        if profile.slot.type == "yes/no":
            return [a.Inform(name, draw.choice(("yes", "yes", "yes", "no")))]
        if profile.is_detail or profile.topic.name in ("people", "nights"):
            return [a.Inform(name, value)]
        kinds = (
            "= = = = <= <= >= >= < < > > between between prefer prefer prefer"
            if profile.is_ordered
            else "= " * 14 + "!= != or part part"
        )
        kind = draw.choice(
            [
                *kinds.split(),
                *["all"] * 3 * (profile.slot.type == "list"),
                "or" if draw.random() < 0.3 else "=",
            ]
        )
        if kind == "prefer":
            return [a.Prefer(name, self._direction())]
        if kind == "between":
            return [a.Inform(name, value, ">="), a.Inform(name, self._value(profile), "<=")]
        if kind in ("or", "all") or (kind == "!=" and draw.random() < 0.2):
            values = tuple(
                dict.fromkeys([value, *(self._value(profile) for _ in range(draw.choice((1, 1, 2))))])
            )
            return [a.Inform(name, values, "=" if kind == "or" else cast(Op, kind))]
        if (kind == "part" and " " in spell(value)) or (profile.topic.name == "name" and draw.random() < 0.3):
            found = words(spell(value))
            start = draw.choice((0, 0, draw.randrange(len(found) or 1)))
            part = found[start : start + draw.choice((1, 1, 2, 3))]
            if part and FUNCTION_WORDS.isdisjoint((part[0], part[-1])) and part[0].isalpha():
                return [a.Inform(name, " ".join(part).title(), "contains")]
        is_telling = profile.topic.name in TELLING_TOPICS or profile.quantity in ("time", "date")
        if is_telling and not profile.is_ordered and draw.random() < 0.3:
            value = self._speaker.stranger(profile, self._draw)
        return [a.Inform(name, value, "=" if kind == "part" else cast(Op, kind))]

    def _direction(self) -> Direction:
        return self._draw.choice(("low", "high"))

    def _wishes(self) -> list[a.UserAct]:
        chosen = self._some(self._draw.choice((1, 1, 1, 1, 2, 2, 2, 3, 4)))
        acts = [act for profile in chosen for act in self._informs(profile)]
        return acts + (self._foreign() if self._speaker.chance(0.08) else [])

    def _foreign(self) -> list[a.UserAct]:
        profile = self._draw.choice(self._absent)
        if profile.slot.type in ("text", "list"):
            return [a.Inform(profile.name, self._speaker.stranger(profile, self._draw))]
        acts = self._informs(profile)
        is_bare = profile.slot.type == "number" and not profile.units and getattr(acts[0], "op", "") == "="
        return self._foreign() if is_bare and profile.topic.name not in ("year", "price") else acts

    def _answer(self) -> list[a.UserAct]:
        assert self._asked
        others = [p for p in self._some(self._draw.choice((0, 0, 0, 1, 2))) if p is not self._asked]
        return [act for profile in (self._asked, *others) for act in self._informs(profile)]

    def _stranger(self) -> list[a.UserAct] | str:
        """A value that the table lacks, in answer to a question or with its column named."""
        profile = self._asked
        if profile and (profile.is_ordered or profile.slot.type == "yes/no"):
            return self._answer()
        if profile and self._speaker.chance(0.85):
            return [a.Inform(profile.name, self._speaker.stranger(profile, self._draw, 0.2))]
        profile = next((p for p in self._some(3) if p.slot.type == "text" and not p.quantity), None)
        if not profile:
            return self._wishes()
        said = self._speaker.mark(self._speaker.stranger(profile, self._draw, 0.4), Role.IS, profile)
        noun = self._speaker.noun(profile)
        forms = (
            (f"one called {said}", f"a place named {said}")
            if profile.topic.name == "name"
            else (f"{said} {noun}", f"the {noun} {said}")
        )
        return self._speaker.rule("wish", item=self._draw.choice(forms))

    def _open(self) -> list[a.UserAct]:
        assert self._asked
        return [self._draw.choice((a.DontCare,) * 6 + (a.DontKnow, a.Options))(self._asked.name)]

    def _any(self) -> list[a.UserAct]:
        return [a.DontCare(self._draw.choice(self._columns).name)]

    def _options(self) -> list[a.UserAct]:
        return [a.Options(self._draw.choice(self._columns).name)]

    def _question(self) -> list[a.UserAct] | str:
        draw, speaker = self._draw, self._speaker
        shown = [p for p in self._all if not p.is_detail]
        shown += [p for p in shown if not p.is_searchable] * 2 + draw.sample(self._absent, 2)
        first, *others = dict.fromkeys(draw.choices(shown, k=draw.choice((1, 1, 1, 1, 2, 3))))
        if isinstance(speaker.move, a.Results) and speaker.chance(0.7):
            noun = speaker.mark(speaker.noun(first), Role.ASK, first)
            return speaker.rule("pick.ask", n=noun, **speaker.places(draw.randint(1, 5)))
        takes_value = (
            first.slot.type in ("text", "list") and first.is_searchable and first.topic.name != "name"
        )
        if takes_value and not others and (first.topic.name in ("feature", "kind") or speaker.chance(0.4)):
            if first.values and speaker.chance(0.25):
                return [a.Question(first.name, spell(self._value(first)).split()[-1])]
            return [
                a.Question(
                    first.name,
                    spell(self._value(first)) if first.values else self._speaker.stranger(first, self._draw),
                )
            ]
        return [a.Question(profile.name) for profile in (first, *others)]

    def _named(self) -> list[a.UserAct] | str:
        """A question about a row that is named in it."""
        speaker, about = self._speaker, self._draw.choice([p for p in self._all if not p.is_detail])
        title = next((p for p in self._columns if p.topic.name == "name"), None)
        if title in (None, about):
            return self._question()
        assert title
        rule = (
            "ask.named.has"
            if about.slot.type == "yes/no"
            else "ask.named.where"
            if about.topic.name == "address" and speaker.chance(0.5)
            else "ask.named"
        )
        name = speaker.value(self._value(title), Role.IS, title)
        return speaker.rule(rule, about, v=name, n=lambda: speaker.mark(speaker.noun(about), Role.ASK, about))

    def _closing(self) -> list[a.UserAct]:
        return [a.Deny() if isinstance(self._speaker.move, a.ReqMore | a.Book) else a.Thanks()]

    def _comparable(self) -> Profile:
        foreign = [profile for profile in self._absent if profile.topic.adjectives]
        return self._draw.choice(
            self._ordered if self._ordered and (not foreign or self._speaker.chance(0.9)) else foreign
        )

    def _further(self) -> str:
        role = Role.TOO if self._speaker.chance(0.25) else Role.FURTHER
        said = self._speaker.adjective(self._comparable(), self._direction(), role)
        return self._speaker.rule(role.name.lower(), a=said)

    def _compare(self) -> list[a.UserAct]:
        return [a.Compare(self._comparable().name, self._direction())]

    def _switch(self) -> list[a.UserAct]:
        return [a.Switch(task=self._draw.choice(self._tasks))]

    def _pick(self) -> list[a.UserAct]:
        return [a.Pick(self._draw.randint(1, 5))]

    def _swap(self) -> list[a.UserAct] | str:
        (profile,), speaker = self._some(1), self._speaker
        if profile.slot.type == "yes/no":
            return self._wishes()
        new, old = (speaker.value(self._value(profile), role, profile) for role in (Role.IS, Role.NOT))
        return speaker.rule("swap", item=new, old=old)

    def _browsing(self) -> str:
        self._speaker.labels.add("interest")
        return self._speaker.rule(
            "browsing" if self._speaker.chance(0.8) else "chatter", thing=self._speaker.free_thing()
        )

    def offtopic(self) -> str:
        draw = self._draw
        return self._speaker.rule(
            "offtopic", word=lambda: english_word(draw, 3), k=lambda: str(draw.randint(2, 60))
        )

    def _gibberish(self) -> str:
        letters = self._draw.choice(
            (
                "asdfghjkl",
                "qwertyuiopasdfghjklzxcvbnm",
                "zxcvbnm;,./",
                "абвгдежзик",
                "的一是不了人我在",
                "🙂🎉😀❤*#~",
            )
        )
        counts = [self._draw.randint(2, 9) for _ in range(self._draw.choice((1, 1, 2, 3)))]
        return " ".join("".join(self._draw.choices(letters, k=count)) for count in counts)
