"""A simulated user's acts as a typed message, in the wording of lang/en/typists.txt."""

from collections.abc import Sequence
from datetime import date
from itertools import groupby
from random import Random
from typing import NamedTuple

from ...agent import acts as a
from ...kb.constraints import Constraint, Split
from ...kb.tables.values import normal, spell, words
from ..ontology.lexicon import Lexicon
from ..ontology.slot_profiles import Profile, row_nouns
from ..text.grammar import Wording
from .typing_style import message, mistype, written

__all__ = ["Typist", "mistype"]
_BOUNDS = {"<": "below", "<=": "most", ">": "above", ">=": "least"}
_TOLD_BY_WORDING = ("origin", "destination", "creator", "cast", "name")  # even if columns share the value
_RENAMED = {"date": "day", "time": "hour"}  # topics whose names the rules for types have taken
_MOST_IN_A_SENTENCE = 3


class _Wish(NamedTuple):
    profile: Profile
    keys: list[str]  # the endings of the rules that can say it, the best first
    fillings: dict[str, str]

    def rules(self, *forms: str) -> list[str]:
        return [f"{form}.{key}" for key in self.keys for form in forms]


class Typist:
    """All its chance comes from `draw`, so seeding that fixes the next message."""

    def __init__(self, lexicon: Lexicon, split: Split, draw: Random) -> None:
        self.draw, self.profiles, self._domain = draw, lexicon.profiles, lexicon.domain
        self._lexicon, self._wording = lexicon, Wording("typists", split, draw)
        self._say, self._finds = self._wording.say, self._domain.task.finds
        unnamed = self._wording.listed("thing")
        self._things = [(row_nouns(self._domain, task) or unnamed)[0] for task in self._domain.tasks]

    def say(self, acts: Sequence[a.UserAct], move: a.AgentAct | None) -> str:
        """`move` is what the agent said last."""
        asked = move.slot if isinstance(move, a.Request) else None
        opens = (move is None or (isinstance(move, a.ReqMore) and move.opening)) and not a.has(acts, a.Switch)
        said: list[str] = []
        for kind, group in groupby(acts, type):
            run = list(group)
            if informs := [act for act in run if isinstance(act, a.Inform)]:
                said += self._wishes(informs, None if said else asked, opens)
                opens = False
            elif kind is a.Question:
                said += self._questions([act for act in run if isinstance(act, a.Question)])
            else:
                said += [self._plain(act, move, is_alone=len(acts) == 1) for act in run]
        exact = [str(x.value) for x in acts if isinstance(x, a.Inform) and self.profiles[x.slot].is_detail]
        return message(said, exact, self.draw)

    def stranger(self, profile: Profile, random: Random) -> str:
        """A plausible value that the column lacks. It depends on `random` alone."""
        if profile.numbers and profile.slot.type == "time":
            free = sorted(set(range(0, 24 * 60, 5)) - set(profile.numbers)) or [1]
            return "{}:{:02}".format(*divmod(random.choice(free), 60))
        if profile.numbers:
            beyond = int(profile.numbers[-1]) + random.randint(1, 5)
            return date.fromordinal(beyond).isoformat() if profile.slot.type == "date" else str(beyond)
        own = self._wording.first(f"stranger.{profile.topic.name}")
        samples = profile.topic.samples if self._topic(profile) and not profile.is_ordered else ()
        for pool in (self._wording.listed(own) if own else samples, self._wording.listed("stranger")):
            if lacking := [one for one in pool if not self._lexicon.values_with(words(one), profile.name)]:
                return random.choice(lacking)
        return f"{random.choice(self._wording.listed('stranger'))} {random.randrange(100, 1000)}"

    def talk(self) -> str:
        """An ordinary message about this table."""
        draw, shown = self.draw, [p for p in self.profiles.values() if p.slot.use != "hidden"]
        columns, luck = [p for p in shown if p.is_searchable and p.values], draw.random()
        if luck < 0.55 and columns:
            wishes: list[a.UserAct] = []
            for p in draw.sample(columns, min(len(columns), draw.choice((1, 1, 2, 3)))):
                op = draw.choice(("=", "<=", ">=") if p.is_ordered else ("=",) * 9 + ("!=",))
                wishes.append(a.Inform(p.name, draw.choice(p.values), op))
            return self.say(wishes, draw.choice((None, a.ReqMore(), a.Request(columns[0].name, {}))))
        slot = draw.choice([p for p in shown if not p.is_detail]).name
        others = (a.Affirm(), a.Deny(), a.Pick(draw.randint(1, 3)), a.Alternatives(), a.Browse())
        act = a.Question(slot) if luck < 0.75 else draw.choice(others)
        return self.say([act], draw.choice((a.Offer({}, 1, ""), a.Confirm(slot, "", "="))))

    def offtopic(self) -> str:
        return message([self._say("offtopic")], (), self.draw)

    def _topic(self, profile: Profile) -> list[str]:
        """The slot's topic, if the topic's wording suits its type and can mean no other slot."""
        topic, kind = profile.topic, profile.slot.type
        usual = topic.types[0] if topic.types else "text"
        suits = kind == usual or {kind, usual} == {"text", "list"} or topic.name in _RENAMED
        is_clear = bool(profile.units) if topic.name == "count" else not profile.shares_topic
        return [_RENAMED.get(topic.name, topic.name)] if suits and is_clear else []

    def _task(self, profile: Profile) -> int:
        return min(self._domain.owners[profile.name])

    def _names(self, profile: Profile) -> dict[str, str]:
        label = " ".join(profile.name_words) if profile.slot.type == "yes/no" else profile.label
        return {"n": label or profile.label, "thing": self._things[self._task(profile)]}

    def _plain(self, act: a.UserAct, move: a.AgentAct | None, is_alone: bool) -> str:
        name = str(act.__struct_config__.tag)
        match act:
            case a.DontCare() | a.DontKnow() | a.Options():
                is_asked = isinstance(move, a.Request) and move.slot == act.slot and self.draw.random() < 0.75
                return self._say(*[f"{name}.asked"] * is_asked, name, **self._names(self.profiles[act.slot]))
            case a.Prefer() | a.Compare():
                profile = self.profiles[act.slot]
                rules = [f"most.{key}.{act.value}" for key in (*self._topic(profile), profile.slot.type)]
                return self._say(name, most=self._say(*rules, f"most.{act.value}", **self._names(profile)))
            case a.Switch():
                return self._say(name, thing=self._things[self._domain.task_number(act.task or "")])
            case a.Pick() if act.index <= len(ordinals := self._wording.listed("ordinals")):
                return self._say(name, k=str(act.index), th=ordinals[act.index - 1])
            case a.Pick():
                return self._say("pick.far", k=str(act.index))
            case _:
                # "That's all" would be untrue if more follows.
                fits = move is not None and (is_alone or not isinstance(move, a.ReqMore))
                return self._say(*[f"{name}.{type(move).__name__.lower()}"] * fits, name)

    def _questions(self, acts: Sequence[a.Question]) -> list[str]:
        profiles = [self.profiles[act.slot] for act in acts]
        are_nouns = not any(p.slot.type == "yes/no" or p.topic.name == "name" for p in profiles)
        if len(acts) > 1 and are_nouns and not any(act.value for act in acts) and self.draw.random() < 0.6:
            return [self._say("ask.several", n=self._joined([p.label for p in profiles], "and"))]
        said = []
        for act, p in zip(acts, profiles, strict=True):
            keys = ["has"] if act.value else ["thing"] * (p.slot.type == "yes/no" and p.names_a_thing)
            keys += [*self._topic(p), p.slot.type]
            said.append(
                self._say(*(f"ask.{key}" for key in keys), "ask", v=act.value or "", **self._names(p))
            )
        return said

    def _joined(self, parts: Sequence[str], rule: str) -> str:
        return self._say(rule, x=", ".join(parts[:-1]), y=parts[-1]) if len(parts) > 1 else parts[0]

    def _wishes(self, acts: list[a.Inform], asked: str | None, opens: bool) -> list[str]:
        rest: list[_Wish] = []
        said: list[str] = []
        while acts:
            act = acts.pop(0)
            other = next((x for x in acts if x.slot == act.slot and {x.op, act.op} == {">=", "<="}), None)
            acts = [x for x in acts if x is not other]
            is_short = act.slot == asked and not said and self.draw.random() < 0.65
            wish = self._wish(act, other, is_short)
            if is_short:
                forms = ("guess", "answer") if self._finds else ("answer",)
                said.append(self._say(*wish.rules(*forms), forms[0], **wish.fillings))
            else:
                rest.append(wish)
        if rest and self.draw.random() < (0.8 if opens else 0.35 if len(rest) > 1 else 0.1):
            task = self._task(rest[0].profile)
            fitting = [w for w in rest if self._task(w.profile) == task and self._phrase_rule(w)]
            if fitting := fitting[:_MOST_IN_A_SENTENCE]:
                said.append(self._request(fitting, self._things[task], opens))
                rest = [wish for wish in rest if wish not in fitting]
        forms = ("recall", "say") if self._finds else ("say",)
        return said + [self._say(*wish.rules(*forms), **wish.fillings) for wish in rest]

    def _phrase_rule(self, wish: _Wish) -> str | None:
        """A topic with sentences of its own and no phrase is better left to those."""
        rule = self._wording.first(*wish.rules("post", "say"))
        return rule if rule and rule.startswith("post.") else None

    def _request(self, wishes: list[_Wish], thing: str, opens: bool) -> str:
        """Several wishes in one sentence, as in "a Thai restaurant in Soho with parking"."""
        if first := next((w for w in wishes if self._wording.first(f"pre.{w.keys[0]}")), None):
            thing = self._say(f"pre.{first.keys[0]}", **first.fillings)
        # In speech, the table's own columns come before a booking's details, and names first.
        wishes = sorted(wishes, key=lambda w: (w.keys[0] not in _TOLD_BY_WORDING, w.profile.is_detail))
        phrases = [self._say(*w.rules("post"), **w.fillings) for w in wishes if w is not first]
        tail = "".join(phrase + (", " if len(phrase.split()) > 3 else " ") for phrase in phrases).strip(", ")
        article = "article.vowel" if thing[0].lower() in self._wording.listed("vowels") else "article"
        frame = "seek" if self._finds else "open" if opens else "more"
        return self._say(frame, item=f"{self._say(article, x=thing)} {tail}".strip())

    def _wish(self, act: a.Inform, other: a.Inform | None, is_short: bool) -> _Wish:
        """`other` is the other end of a range."""
        profile, op, values = self.profiles[act.slot], act.op, Constraint(act.slot, act.value).values
        kind, topic, names = profile.slot.type, self._topic(profile), self._names(profile)
        if kind == "yes/no":
            is_yes = bool(self._domain.meaning(act.slot, values[0]) == self._domain.meaning(act.slot, True))
            key = "yes" if is_yes != (op == "!=") else "no"
            is_had = profile.names_a_thing and not profile.is_detail
            return _Wish(profile, [f"{key}.thing"] * is_had + [key], names)
        if op == "contains":  # all of the only value that has these words is just that value
            holders = [profile.values[n] for n in self._lexicon.values_with(words(str(values[0])), act.slot)]
            if [normal(value) for value in holders] == [normal(spell(values[0]))]:
                op, values = "=", holders
        if not profile.is_ordered and profile.topic.name not in _TOLD_BY_WORDING:
            others = [name for name, p in self.profiles.items() if p is not profile and p.has_few_values]
            if any(self._lexicon.values_with(words(spell(v)), name) for v in values for name in others):
                topic = []
        counted = bool(topic) and op != "!=" and not (is_short and self.draw.random() < 0.5)
        texts = [written(value, profile, self._wording, counted) for value in values]
        v = b = self._joined(texts, "both" if op == "all" else "or")
        if op in ("!=", "contains"):
            key = "not" if op == "!=" else op
            return _Wish(profile, [f"{key}.{one}" for one in (*topic, kind)] + [key], names | {"v": v})
        if other:
            ends = [v, written(Constraint("", other.value).values[0], profile, self._wording, counted)]
            low, high = ends if op == ">=" else ends[::-1]
            v = b = self._say("between", x=low, y=high)
        elif op in _BOUNDS:
            v = b = self._say(*(f"{_BOUNDS[op]}.{key}" for key in (*topic, kind, "number")), v=v)
        elif rule := self._wording.first(*(f"exactly.{key}.{'.'.join(map(spell, values))}" for key in topic)):
            v = b = self._say(rule)
        elif profile.topic.bare != "=" and kind == "number" and len(values) == 1 and not self._finds:
            v = b = self._say("exactly", v=v)  # a bare price would be taken for a budget
        elif rule := self._wording.first(*(f"at.{key}" for key in (*topic, kind))):
            b = self._say(rule, v=v)
        general = ["detail"] * profile.is_detail + [kind, "any"]
        topic = [f"{key}.{unit}" for key in topic for unit in profile.units[:1]] + topic
        return _Wish(profile, topic + general, names | {"v": v, "b": b})
