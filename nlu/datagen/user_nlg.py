"""A user's acts as typed text, with its spans marked: for the tagger's lessons, and for simulated users."""

from collections.abc import Sequence

from ...agent import acts as a
from ..models.features import asked_slot
from ..models.labels import Role, Utterance
from ..text.grammar import Filling
from .amounts import ORDINALS, write_number
from .fragments import ConstraintBuilder, Fragment, kind_of


class UserNLG(ConstraintBuilder):
    def say(self, acts: Sequence[a.UserAct], move: a.AgentAct | None) -> Utterance:
        self.begin(move)
        return self.finish(self.sentences(acts))

    def sentences(self, acts: Sequence[a.UserAct]) -> list[str]:
        said: list[str] = []
        rest = list(acts)
        while rest:
            kinds = (a.Question,) if isinstance(rest[0], a.Question) else (a.Inform, a.Prefer)
            count = next((place for place, act in enumerate(rest) if not isinstance(act, kinds)), len(rest))
            run, rest = rest[: max(1, count)], rest[max(1, count) :]
            self.speak_of_slot(getattr(run[0], "slot", ""))
            if count and isinstance(run[0], a.Question):
                said += self._questions([act for act in run if isinstance(act, a.Question)])
            elif count:
                said += self._wishes(self.fragments(run), corrects=a.Deny() in acts)
            else:
                said.append(self._plain(run[0]))
        return said

    def _plain(self, act: a.UserAct) -> str:
        move, name = self.move, str(act.__struct_config__.tag)
        match act:
            case a.DontCare() | a.DontKnow() | a.Options():
                profile = self.profiles[act.slot]
                if act.slot == asked_slot(move) and isinstance(move, a.Request) and self.chance(0.7):
                    self.labels.add(name)
                    return self.rule("options.asked" if name == "options" else name)
                role, plural = (Role.OPTIONS, "s" * self.chance(0.7)) if name == "options" else (Role.ANY, "")
                rule = (
                    "options" if role == Role.OPTIONS else self.either("any", f"any.{kind_of(profile)}", 0.5)
                )
                rule = self.either(rule, f"any.{profile.topic.name}", 0.1) if role == Role.ANY else rule
                noun = self.noun(profile).removesuffix("s") + "s" if plural else self.noun(profile)
                return self.rule(rule, profile, role, n=self.mark(noun, role, profile))
            case a.Compare():
                return self.rule(
                    "compare", a=self.adjective(self.profiles[act.slot], act.value, Role.COMPARE)
                )
            case a.Switch():
                self.speak_of(self.lexicon.domain.task_number(act.task or ""))
                return self.rule("switch", task=self.row_noun())
            case a.Pick():
                return self.rule("pick", **self.places(act.index))
            case a.Affirm() if isinstance(move, a.Offer):
                rule = self.draw.choice(("affirm.offer", "book", "affirm" if self._loose else "book"))
            case a.Deny() if isinstance(move, a.Offer | a.ReqMore | a.Book):
                rule = self.either("deny", "deny.offer" if isinstance(move, a.Offer) else "deny.more", 0.7)
            case _:
                rule = name
        self.labels |= {name, "book"} if rule == "book" else {name}
        return self.rule(rule)

    def places(self, index: int) -> dict[str, Filling]:
        ordinal = ORDINALS[index - 1] if index <= len(ORDINALS) else f"{index}th"
        ordinal = (
            self.draw.choice(("last", "top", "middle", "1st", "2nd", "3rd"))
            if self.loosely(0.25)
            else ordinal
        )
        number = write_number(index, self.draw)
        return {"o": lambda: self.mark(ordinal, Role.PICK), "k": lambda: self.mark(number, Role.PICK)}

    def _questions(self, acts: Sequence[a.Question]) -> list[str]:
        profile = self.profiles[acts[0].slot]
        if len(acts) == 1 and self._loose and (acts[0].value or kind_of(profile) == "flag"):
            said = self.mark(acts[0].value or self.noun(profile), Role.ASK, profile)
            if kind_of(profile) in ("flag", "list") and profile.topic.name != "cuisine":
                return [self.rule("ask.has", v=said)]
            return [self.rule("ask.is", v=said, post=lambda: self.form("post", profile, said))]
        if len(acts) == 1 and (rule := self.either("ask", f"ask.{profile.topic.name}", 0.4)) != "ask":
            return [self.rule(rule, profile, n=lambda: self.mark(self.noun(profile), Role.ASK, profile))]
        *others, last = (
            self.mark(self.noun(self.profiles[q.slot]), Role.ASK, self.profiles[q.slot]) for q in acts
        )
        joint = self.draw.choice((" and ", " and ", " and the ", ", and ", ", "))
        rule = self.either("ask", f"ask.{kind_of(profile)}", 0.15 * (not others))
        return [self.rule(rule, n=", ".join(others) + joint * bool(others) + last)]

    def _wishes(self, fragments: list[Fragment], corrects: bool) -> list[str]:
        said = [fragment.sentence for fragment in fragments if fragment.sentence]
        rest = [fragment for fragment in fragments if not fragment.sentence]
        while rest:
            count = len(rest) if self.chance(0.6) else self.draw.randint(1, len(rest))
            said.insert(
                self.draw.randint(0, len(said)) if self.chance(0.3) else 0,
                self._sentence(rest[:count], corrects),
            )
            rest = rest[count:]
        return said

    def _sentence(self, fragments: list[Fragment], corrects: bool) -> str:
        def joined(parts: Sequence[str | None], rule: str = "and") -> str:
            return "".join(f" {self.rule(rule) if place else ''} {part}" for place, part in enumerate(parts))

        draw, is_answer = self.draw.random(), isinstance(self.move, a.Request | a.Confirm | a.Offer)
        phrases = [fragment.np or fragment.post or fragment.pre for fragment in fragments]
        if (
            all(f.np for f in fragments)
            and (corrects or self.loosely(0.15))
            and draw < 0.5
            and len(fragments) == 1
        ):
            profile = self.profiles.get(self._marks[-1][1] or "")
            return self.rule(
                "change", item=joined(phrases), noun=lambda: self.noun(profile) if profile else "booking"
            )
        if draw < (0.4 if is_answer else 0.12):
            return ", ".join(map(str, phrases)) if self.chance(0.6) else joined(phrases)
        if all(f.is_had for f in fragments) and self.loosely(0.5):
            return self.rule("wish.has", item=joined(phrases, "both"))
        if all(f.post or f.pre for f in fragments) and draw < (0.6 if is_answer else 0.3):
            return self.rule(
                "wish.post",
                item=joined([f.pre if f.pre and self.loosely(0.4) else f.post or f.pre for f in fragments]),
            )
        if fragments[0].np and draw < (0.8 if is_answer else 0.5):
            return self.rule(
                "wish", item=joined([fragments[0].np, *(f.post or f.pre for f in fragments[1:])])
            )
        head = next((f for f in fragments if f.head and self.chance(0.6)), None)
        before = [f for f in fragments if f is not head and f.pre and (not f.post or self.chance(0.7))]
        after = [f.post for f in fragments if f is not head and f not in before]
        parts: dict[str, Filling] = {"pre": " ".join(f.pre or "" for f in before), "post": joined(after)}
        if head:
            article = self.draw.choice(("a", "a", "an", "any", "some", "the", ""))
            return self.rule("wish", item=f"{article} {parts['pre']} {head.head} {parts['post']}")
        if self.loosely(0.25):
            return self.rule(
                "wish.plural", item=self.rule("item.plural", things=self.free_thing() + "s", **parts)
            )
        return self.rule("wish", item=self.rule("item", thing=self.free_thing(), **parts))
