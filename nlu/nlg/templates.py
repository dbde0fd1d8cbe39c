"""The agent's acts as sentences, from the templates in lang/en/replies.yaml and the owner's."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from string import Formatter

from ...agent import acts as a
from ...agent.replies import History, Notice
from ...agent.stages.non_task_acts import listed_rows
from ...kb.constraints import Constraint, Preference
from ...kb.domain import Domain
from ...kb.errors import InputError, suggest
from ...kb.schedule.slots import TIME
from ...kb.search import common_values
from ...kb.spec.schema import Task
from ...kb.tables.values import items, spell, words
from ..ontology.slot_profiles import Profile, profiles
from .echo import noun_phrase
from .facts import is_telling, worth_saying
from .phrases import Phrases, yes_no_kind, yes_no_label
from .questions import first_question
from .times import TimeWording
from .wordbook import WORDS, found, joined, language_file, with_article

_LISTED_COLUMNS, _MOST_CHOICES = 6, 8
_AFTERWORDS = ("reference", "unknown_reference", "later_reference")  # these notices follow the acts


def usual_templates(name: str = "replies") -> dict[str, list[str]]:
    return language_file(name)


def templates(domain: Domain) -> Mapping[str, Sequence[str]]:
    """Raises InputError if one of the owner's has no such name, or a placeholder that would stay unfilled."""
    usual, own = usual_templates() | (usual_templates("finding") if domain.task.finds else {}), {}
    usual |= usual_templates("aftersales") | usual_templates("schedule")
    usual |= usual_templates("request") if domain.spec.language.booking == "request" else {}
    for name, given in domain.spec.language.wording.items():
        if name not in usual:
            raise InputError(f"{domain.path}: wording has no sentence {name!r}; {suggest(name, usual)}")
        own[name], known = [given] if isinstance(given, str) else given, _placeholders(usual[name])
        try:
            is_usable = own[name] and _placeholders(own[name]) <= known
        except ValueError:
            is_usable = False
        if not is_usable:
            allowed = ", ".join(f"{{{field}}}" for field in sorted(known)) or "no placeholders"
            raise InputError(
                f"{domain.path}: the wording of {name!r} takes {allowed}; write other braces twice"
            )
    return usual | own


def _placeholders(sentences: Iterable[str]) -> set[str]:
    parts = (part for sentence in sentences for part in Formatter().parse(sentence))
    return {f"{name}{spec}{conversion or ''}" for _, name, spec, conversion in parts if name is not None}


class TemplateNLG:
    def __init__(self, domain: Domain) -> None:
        self.domain, self.templates = domain, templates(domain)
        self.by_care = sorted(domain.searchable, key=lambda name: -domain.care[name])

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        return profiles(self.domain)

    @cached_property
    def phrases(self) -> Phrases:
        return Phrases(self.domain, self.profiles)

    def label(self, name: str) -> str:
        """What the bot calls a slot."""
        return self.phrases.label(name)

    def wish(self, wish: Constraint) -> str:
        """A constraint in words: "at most $30"."""
        return self.phrases.wish(wish)

    def say(
        self, acts: Sequence[a.AgentAct], notices: Sequence[Notice] = (), history: History | None = None
    ) -> str:
        reply = _Reply(self, acts, notices, history or History())
        first = [act for act in acts[:-1] if isinstance(act, a.Hello)]
        leading = [one for one in notices if one.kind not in _AFTERWORDS]
        parts = [*map(reply.act, first), *map(reply.notice, leading), *map(reply.act, acts[len(first) : -1])]
        parts += [reply.turning(), *map(reply.act, acts[-1:])]
        joint = "".join(part + " " * (part[-1] != "\n") for part in parts if part).rstrip()
        lines = [joint, *(reply.notice(one) for one in notices if one not in leading)]
        return "\n".join(lines)


class _Reply:
    """One reply while it is being worded."""

    def __init__(
        self, wording: TemplateNLG, acts: Sequence[a.AgentAct], notices: Sequence[Notice], history: History
    ) -> None:
        self._wording, self._domain, self._phrases = wording, wording.domain, wording.phrases
        self._acts, self._notices, self._history = acts, notices, history
        self._own = wording.domain.spec.language.wording
        self._move, self._last = (
            acts[-1] if acts else None,
            history.last_acts[-1] if history.last_acts else None,
        )
        self._is_repeated = self._move == self._last
        self._has_booked = "booked" in history.sentences  # the state forgets a booking at the next search
        self._times = TimeWording(
            self._phrases, notices, self._sentence, lambda row: self._row(row, self._task(None))
        )

    def _sentence(self, name: str, /, first: str | None = None, subject: str = "", **fields: object) -> str:
        """The next variant of a template, starting with `first` if there is one."""
        variants, counts, key = self._wording.templates[name], self._history.sentences, name + subject
        place, counts[key] = counts.get(key, 0), counts.get(key, 0) + 1
        place = place % (len(variants) + bool(first)) - bool(first)
        noun = WORDS["bookings"][self._domain.spec.language.booking]
        text = first if first and place < 0 else variants[place].format(**fields, booking=noun)
        is_ours = not variants[place].startswith(("{name}", "{row}")) or found("our_name", text)
        return text[:1].upper() + text[1:] if is_ours else text

    def _task(self, name: str | None) -> Task:
        return self._domain.tasks[self._domain.task_number(name) if name else 0]

    def turning(self) -> str:
        """Say so when the talk moves to another task, unless the question is one that both share."""
        move, last = self._move, self._last
        if not (move and move.task and last and last.task != move.task) or isinstance(last, a.Book):
            return ""
        if isinstance(move, a.ReqMore) or (isinstance(move, a.Offer) and move.replaces):
            return ""  # these name their task
        is_shared = isinstance(move, a.Request | a.Confirm) and len(self._domain.owners[move.slot]) > 1
        return (
            "" if is_shared else self._sentence("next_task", noun=self._phrases.noun(self._task(move.task)))
        )

    def _echo(self, heard: Sequence[Constraint]) -> str:
        if not heard or self._is_repeated:
            return ""
        wishes = noun_phrase(self._phrases, heard)
        return (self._sentence("echo", wishes=wishes) if wishes else self._sentence("noted")) + " "

    def _list(self, rows: Sequence[a.Row], first: Iterable[str] = ()) -> str:
        """Rows by number, with the columns that matter now, then those that tell them apart."""
        by_care = self._wording.by_care
        varied = [name for name in by_care if len({row.get(name) for row in rows}) > 1]
        profiles = self._wording.profiles
        telling = (
            name for name in [*varied, *by_care] if all(is_telling(profiles[name], row) for row in rows)
        )
        names = dict.fromkeys([*first, *telling])
        lines = (self._phrases.row(row, names, _LISTED_COLUMNS) for row in rows)
        return "".join(f"\n  {place}. {line}" for place, line in enumerate(lines, 1))

    def act(self, act: a.AgentAct) -> str:
        say, phrases = self._sentence, self._phrases
        match act:
            case a.Request():
                doubt = (
                    say("doubt", label=phrases.label(act.slot)) + " "
                    if act.again and not (self._is_repeated or self._is_listed(act.slot))
                    else ""
                )
                if act.proposal and not self._is_proposed(act.proposal):
                    return f"{self._proposal(act.proposal, act.free)} {self._question(act.slot)}"
                choices = "" if act.proposal else self._times.choices(act)
                heard = [wish for wish in act.heard if not (choices and wish.slot in self._domain.timed)]
                return self._echo(heard) + doubt + choices + self._question(act.slot)
            case a.ConfirmCancel():
                return say(
                    "confirm_cancel", reference=act.reference, title=self._described(act.title, act.values)
                )
            case a.RequestReference() | a.OfferMessage() | a.RequestMessage():
                return say(str(act.__struct_config__.tag))
            case a.Confirm():
                return say("confirm", wish=phrases.wish(Constraint(act.slot, act.value, act.op)))
            case a.Choose():
                return say(
                    "choose",
                    text=act.text,
                    readings=joined([self._reading(one) for one in act.readings], "or"),
                )
            case a.Answer():
                return self._answer(act)
            case a.Offer():
                return self._offer(act)
            case a.Book(changes=str()):
                return say("changed", new=self._whole(act.values)) + self._total(act.values)
            case a.Book():
                return self._booking("booked", act.values) + self._total(act.values)
            case a.Results() | a.NoMatch() if self._is_repeated and self._notices and listed_rows([act]):
                return say("which_one" if isinstance(act, a.Results) else "pick_or_change")
            case a.Results():
                kind, again = (
                    "results_all" if len(act.rows) == act.matches else "results",
                    say("results_again") + " " if act.again else "",
                )
                order = self._task(act.task).order
                rows = self._list(act.rows, [order.slot] if order else [])
                listing = say(kind, shown=len(act.rows), matches=f"{act.matches:,}", rows=rows)
                return f"{again}{listing}\n{say('which_one')}"
            case a.NoMatch() if self._domain.diary and (
                text := self._times.nothing_free(act, self._history.wishes)
            ):
                return text
            case a.NoMatch(alternatives=()):
                return say("nothing_left")
            case a.NoMatch():
                rows = self._list(act.alternatives, (wish.slot for wish in act.constraints))
                kind = "no_match_left" if act.after_refusal else "no_match"
                return (
                    f"{say(kind, wishes=phrases.wishes(act.constraints), rows=rows)}\n{say('pick_or_change')}"
                )
            case a.ReqMore() if any(notice.kind == "what_to_change" for notice in self._notices):
                return ""
            case a.ReqMore() if self._history.booked:
                return say("after_booking")
            case a.ReqMore() if act.task and not act.opening:
                return self._echo(act.heard) + say("anything_about", noun=phrases.noun(self._task(act.task)))
            case a.ReqMore():
                opening = "what_to_book" if self._domain.diary and "opening" not in self._own else "opening"
                return say(opening) if act.opening else self._echo(act.heard) + say("anything_else")
            case _:
                return say(
                    "hello"
                    if isinstance(act, a.Hello)
                    else "bye_booked"
                    if self._history.wishes and self._history.booked
                    else "bye"
                )

    def _booking(self, sentence: str, values: a.Row) -> str:
        rows = joined([self._row(values, task, is_booked=True) for task in self._domain.tasks_in(values)])
        return self._sentence(sentence, row=rows, details=self._phrases.details(values))

    def _whole(self, values: a.Row) -> str:
        """Rows and details, for a user who is to compare two bookings."""
        rows = [self._row(values, task, is_brief=True) for task in self._domain.tasks_in(values)]
        return joined(rows) + self._phrases.details(values)

    def _described(self, title: str, values: a.Row) -> str:
        """A stored booking may be of an earlier table, so that only its title can be trusted."""
        is_ours = all(values.get(task.name_column) for task in self._domain.tasks_in(values))
        return self._whole(values) if is_ours else title

    def _total(self, values: a.Row) -> str:
        return f" {self._sentence('total', total=total)}" if (total := self._phrases.total(values)) else ""

    def _is_proposed(self, values: a.Row) -> bool:
        """Whether the last move has described this opening already."""
        known = getattr(self._last, "proposal", None) or getattr(self._last, "values", {})
        names = [*self._domain.axes, self._domain.task.name_column]
        return all(known.get(name) == values.get(name) for name in names)

    def _proposal(self, values: a.Row, others: Sequence[a.Row]) -> str:
        best = getattr(self._move, "best", None) or next(
            (n for n in self._notices if n.kind == "preference"), None
        )
        end = str(best.value) if best and best.slot in self._domain.timed else None
        return self._times.opening(values, others, end) + self._total(values)

    def _row(self, row: a.Row, task: Task, is_booked: bool = False, is_brief: bool = False) -> str:
        wishes, profiles = self._history.wishes, self._wording.profiles
        if wishes is None:  # it may have been any of them
            asked = [name for name in self._domain.searchable if is_telling(profiles[name], row)]
        else:
            asked = [wish.slot for wish in wishes]
        asked += [self._move.best.slot] if isinstance(self._move, a.Offer) and self._move.best else []
        asked = [*asked * (not is_brief), *self._domain.axes]
        names = worth_saying(self._phrases, row, task, asked, is_booked, is_brief)
        return self._phrases.row(row, names, task=task)

    def _is_listed(self, name: str) -> bool:
        """Whether a user must choose among a column's values, and so is told them."""
        profile = self._wording.profiles[name]
        return (
            bool(self._domain.diary)
            and profile.slot.required
            and profile.is_searchable
            and not profile.is_ordered
        )

    def _question(self, name: str) -> str:
        profile, label = self._wording.profiles[name], self._phrases.label(name)
        usual = first_question(self._phrases, profile)
        if self._is_listed(name) and not profile.slot.ask:
            wishes = [wish for wish in self._history.wishes or () if wish.slot in self._domain.searchable]
            values = sorted(common_values(self._domain, name, wishes) or profile.values)
            if 1 < len(values) <= _MOST_CHOICES:
                return WORDS["questions"]["few"].format(label=label, values=joined(values, "or"))
            usual = WORDS["questions"]["one_of"].format(label=label)
        if self._domain.task.finds:  # a topic's own question is about a wish
            own = self._wording.templates.get(f"ask_{profile.topic.name}")
            usual = own[0].format(label=label) if own and not profile.shares_topic else None
        kind = "ask_yes_no" if profile.slot.type == "yes/no" else "ask_detail" if profile.is_detail else "ask"
        first = profile.slot.ask or (None if kind in self._domain.spec.language.wording else usual)
        return self._sentence(kind, first, f" {name}", label=label)

    def _reading(self, reading: a.Inform | a.Prefer) -> str:
        label = self._phrases.label(reading.slot)
        if isinstance(reading, a.Inform):
            return WORDS["reading"].format(label=label)
        return WORDS["reading_end"].format(most=WORDS["ends"][reading.value], label=label)

    def _answer(self, act: a.Answer, named: a.Row | None = None) -> str:
        move, phrases, slot = self._move, self._phrases, self._domain.slots[act.slot]
        row = move.values if isinstance(move, a.Offer | a.Book) else getattr(self._last, "values", None)
        row, task = (
            named or getattr(move, "proposal", None) or row,
            self._domain.tasks[self._domain.owners[act.slot][0]],
        )
        is_named = self._wording.profiles[task.name_column].topic.name == "name"
        is_known = row and act.slot in row and row[act.slot] == act.value and (is_named or named)
        unnamed = WORDS["the"].format(phrases.noun(task)) if self._domain.is_composite else WORDS["that_one"]
        fields = {
            "name": phrases.name(row, task) if row and is_known else unnamed,
            "label": phrases.label(act.slot),
        }
        if act.value is None:
            return self._sentence("answer_empty", **fields)
        fields["value"] = phrases.value(act.slot, act.value)
        if row and self._wording.profiles[act.slot].topic.name == "price" and (total := self._total(row)):
            return self._sentence("answer", **fields) + total
        if act.about:
            members = [
                one for one in items(spell(act.value), slot) if set(words(act.about)) <= set(words(one))
            ]
            if members or slot.type == "list":
                kind = "answer_has" if members else "answer_lacks"
                return self._sentence(kind, about=joined(members) or act.about, **fields)
        if slot.type == "yes/no" and (kind := yes_no_kind(profile := self._wording.profiles[act.slot])):
            yes, no = ("answer_with", "answer_without") if kind == "has" else ("answer_is", "answer_is_not")
            label, is_so = yes_no_label(profile), fields["value"] == WORDS["yes"]
            fields["label"] = with_article(label) if is_so and found("countable", label) else label
            return self._sentence(yes if is_so else no, **fields)
        is_list = slot.type == "list" and slot.use == "search"
        return self._sentence(
            "answer_list" if is_list else "answer_yes_no" if slot.type == "yes/no" else "answer", **fields
        )

    def _offer(self, offer: a.Offer) -> str:
        say, last, details = self._sentence, self._last, self._phrases.details(offer.values)
        task = self._task(offer.task)
        if offer.instead_of:
            old, new = self._whole(offer.instead_of), self._whole(offer.values)
            total = self._phrases.total(offer.values)
            return say("change_it", old=old, new=WORDS["with_total"].format(new, total) if total else new)
        if self._domain.diary and self._is_proposed(offer.values):
            return say("book_proposal", row=self._row(offer.values, task, is_brief=True), details=details)
        if self._domain.diary:
            rest = self._phrases.details(
                {n: v for n, v in offer.values.items() if n not in self._domain.timed}
            )
            when = f" {WORDS['at'].format(offer.values[TIME])}" if offer.free else ""
            return f"{self._proposal(offer.values, offer.free)} {say('book_it', details=when + rest)}"
        if (
            isinstance(last, a.Offer)
            and (last.key, last.best) == (offer.key, offer.best)
            and not offer.again
            and (self._notices or len(self._acts) > 1 or last != offer)
        ):
            # It has just been described.
            names = joined(
                [self._phrases.name(offer.values, each) for each in self._domain.tasks_in(offer.values)]
            )
            return say("choose_this" if offer.partial else "book_this", name=names, details=details)
        fields = {"row": self._row(offer.values, task), "matches": f"{offer.matches:,}"}
        if any(row.items() <= offer.values.items() for row in listed_rows(self._history.last_acts)):
            lead = say("offer_picked", **fields)
        elif offer.matches == 1 or offer.again:
            lead = say("offer_only" if offer.matches == 1 else "offer_again", **fields)
        elif offer.best:
            lead = say("offer_best", best=self._phrases.best(offer.best), **fields)
        else:
            is_next = isinstance(last, a.Offer) and last.matches == offer.matches and last.key != offer.key
            lead = say("offer_next" if is_next else "offer", **fields)
        if offer.replaces:
            lead = f"{say('reopened', noun=self._phrases.noun(task))} {lead}"
        lead += "" if offer.partial else self._total(offer.values)
        if others := [
            self._row(offer.values, each) for each in self._domain.tasks_in(offer.values) if each is not task
        ]:
            return f"{lead} {say('book_together', others=joined(others), details=details)}"
        return f"{lead} {say('choose_it' if offer.partial else 'book_it', details=details)}"

    def notice(self, notice: Notice) -> str:
        say, phrases, spec = self._sentence, self._phrases, self._domain.spec
        name, values = notice.slot or "", Constraint("", notice.value or ()).values
        if (text := self._times.notice(notice)) is not None:
            return text
        match notice.kind:
            case "recall" | "recall_unknown" if notice.reference:
                kind = "recall_stored" if notice.kind == "recall" else notice.kind
                title = self._described(notice.title or "", notice.row or {})
                return say(kind, reference=notice.reference, title=title) + self._total(notice.row or {})
            case "cannot_change" if notice.reference:
                return say("cannot_change_stored", reference=notice.reference)
            case "what_to_change":
                return say(notice.kind, title=self._whole(notice.row or {}))
            case "contact":
                return say(notice.kind, contact=notice.contact) + "." * str(notice.contact)[-1:].isalnum()
            case "skipped":
                return say(notice.kind, noun=phrases.noun(self._task(str(notice.value))))
            case "booked_together" if not notice.count:
                return say("not_alone")
            case "unusable_detail":
                return say(notice.kind, label=phrases.label(name), needed=self._requirement(name))
            case "time_passed":
                return say(notice.kind, time=phrases.value(name, values[0]))
            case "stuck":
                return self._guidance(notice.wishes)
            case "help":
                nouns, by_care = [task.noun for task in self._domain.tasks], self._wording.by_care
                things = [with_article(noun) for noun in nouns if noun]
                thing = joined(things) if all(nouns) else WORDS["anything"]
                labels = [label for label in map(phrases.label, by_care) if not found("meaningless", label)]
                columns = joined(labels[:6] + [WORDS["more"]] * (len(by_care) > len(labels[:6])))
                return f"{say('help', thing=thing, columns=columns)} {self._guidance(notice.wishes)}"
            case "preference" if name in self._domain.timed and getattr(self._move, "proposal", None):
                return ""  # the proposal says it
            case "preference":
                return say(
                    notice.kind,
                    best=phrases.best(Preference(name, "low" if notice.value == "low" else "high")),
                )
            case "chosen":
                return say(notice.kind, noun=phrases.noun(self._task(str(notice.value))))
            case "question_kept":
                return say(notice.kind, label=phrases.label(name))
            case "answer" | "no_answer":
                lead = say("asked_before", question=notice.question) + " " if notice.question else ""
                if notice.source == "faq":
                    return f"{lead}{notice.value}" + "." * str(notice.value)[-1].isalnum()
                if notice.source:
                    return lead + say("from_document", sentence=notice.value, source=notice.source)
                return " ".join(
                    [lead + say("no_answer"), *([self.notice(Notice("human"))] if spec.contact else [])]
                )
            case "human":
                text = say("human", contact=spec.contact) if spec.contact else say("no_human")
                return text + "." * text[-1:].isalnum()
            case "smalltalk":
                return say(f"smalltalk_{notice.value}")
            case "recall" if not self._has_booked:
                return say("booking_unknown")
            case "recall" if notice.row and all(
                task.name_column in notice.row for task in self._domain.tasks
            ):
                return self._booking("recall", notice.row)
            case "recall" | "nothing_booked" | "nothing_to_change" if self._has_booked:
                return say("booked_earlier")
            case "cell" if notice.row:
                about = str(notice.value) if notice.value else None
                return self._answer(a.Answer(name, notice.row[name], about), notice.row)
            case "cells":
                title, left = self._domain.tasks[self._domain.owners[name][0]].name_column, notice.count
                lines = [f"{row[title]}: {phrases.value(name, row[name] or '')}" for row in notice.rows]
                lines += [WORDS["count_more"].format(f"{left - len(lines):,}")] * (left > len(lines))
                rows = "".join(f"\n  - {line}" for line in lines)
                return say(notice.kind, label=phrases.label(name), rows=rows) + "\n"
            case "booked_together":
                return say(notice.kind, nouns=joined([phrases.noun(task) for task in self._domain.tasks]))
            case "intent":
                is_alone = self._is_repeated and len(self._notices) == 1
                return spec.language.replies.get(str(notice.value)) or (say("no_reply") if is_alone else "")
            case "unsearchable" | "unanswerable" | "unknown_row":
                return say(notice.kind, text=" ".join(str(notice.value).split())[:80])
            case "options" | "span" if values:
                shown = [phrases.value(name, value) for value in values]
                more = [WORDS["count_more"].format(f"{notice.count - len(shown):,}")] * (
                    notice.count > len(shown)
                )
                fields = {
                    "label": phrases.label(name),
                    "among": f" ({phrases.wishes(notice.wishes)})" * bool(notice.wishes),
                }
                return say(notice.kind, values=joined(shown + more), low=shown[0], high=shown[-1], **fields)
            case "options" | "span":
                return say("no_options", label=phrases.label(name))
            case "lowest" | "highest" if values:
                rows = listed_rows(self._history.last_acts)
                places = [
                    WORDS["place"].format(place=n, row=phrases.row(rows[int(n) - 1], [name])) for n in values
                ]
                best = phrases.best(Preference(name, "low" if notice.kind == "lowest" else "high"))
                return say("comparison", best=best, rows=joined(places, "or_equally"))
            case "lowest" | "highest":
                return say("no_comparison", label=phrases.label(name))
            case _:
                return say(notice.kind, reference=notice.reference)

    def _guidance(self, wishes: Sequence[Constraint]) -> str:
        """What the bot has so far, and answers that it would understand now."""
        so_far = (
            self._sentence("so_far", wishes=held) + " "
            if (held := noun_phrase(self._phrases, wishes))
            else ""
        )
        examples = [WORDS["quoted"].format(example) for example in self._examples()]
        return so_far + (self._sentence("examples", examples=joined(examples, "or")) if examples else "")

    def _examples(self) -> list[str]:
        examples = WORDS["examples"]
        match self._move:
            case a.Request(slot=name):
                profile = self._wording.profiles[name]
                listed = [self._phrases.value(name, value) for value in profile.values[:2]]
                usual = examples.get(profile.slot.type, profile.topic.samples[:1])
                lowest = [spell(profile.slot.min)] if profile.slot.min and profile.slot.min > 2 else []
                way_out = "detail" if profile.is_detail else "find" if self._domain.task.finds else "book"
                return [*(listed or lowest or usual), examples[way_out]]
            case a.Offer():
                return examples["offer"]
            case a.Confirm():
                return examples["yes/no"]
            case a.Results() | a.NoMatch() | a.Choose():
                return examples["list"]
        columns = [self._wording.profiles[name] for name in self._wording.by_care]
        wishes = [Constraint(p.name, p.values[0]) for p in columns if p.values and not p.is_ordered][:2]
        return [*(self._phrases.wish(wish) for wish in wishes), examples["browse"]]

    def _requirement(self, name: str) -> str:
        slot = self._domain.slots[name]
        bounds, needed = ((">=", slot.min), ("<=", slot.max)), WORDS["needed"]
        limits = joined([WORDS["relations"][op].format(f"{end:g}") for op, end in bounds if end is not None])
        kind = "whole" if slot.whole else "past" if slot.past else slot.kind
        return needed.get(kind, needed[slot.type]) + f", {limits}" * bool(limits)
