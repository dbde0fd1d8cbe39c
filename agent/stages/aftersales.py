"""Recalling, changing and cancelling bookings. These are turns too, but the policy has no say in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from ...kb.constraints import Constraint
from ...kb.domain import Domain
from .. import acts as a
from ..acts import has
from ..bookings import Booked, StoreView, as_reference, without_contacts
from ..replies import Notice, NoticeKind
from ..state import State
from .timing import minutes_until

MOST_WRONG_GUESSES, GUESS_SECONDS = 5, 3600
_MOST_KNOWN = 20
_ON_BOOKINGS = a.Cancel | a.Change | a.Recall | a.Reference
_NO_OTHER_BUSINESS = a.Affirm | a.Deny | a.Cancel | a.Reference | a.Unclear | a.Unsure | a.Repeat
_ON_THE_TASK = a.Inform | a.Prefer | a.Browse | a.Restart | a.Switch | a.Bye | a.Options | a.Ask


@dataclass
class Detour:
    """What a turn comes to before the task has its say. `heard` is what is left for the task."""

    state: State
    heard: list[a.UserAct]
    notices: list[Notice] = field(default_factory=list)
    question: a.Interruption | None = None
    begins: bool = False  # the task starts from nothing, or in a change from the booking
    message: str | None = None

    def tell(self, kind: NoticeKind, booking: Booked | None = None) -> None:
        self.notices.append(Notice(kind, reference=booking and booking.shown_reference))

    def carry_on(self) -> None:
        """Have the task's question asked again, so that the next yes is to what the user sees."""
        self.heard, self.state = [a.Repeat()], self.state.unstalled()

    def set_stage(self, stage: str, subject: Booked | None) -> None:
        """The state keeps no contact detail of a booking."""
        public = subject and replace(
            subject, values=without_contacts(self.state.terms.domain, subject.values)
        )
        self.state = self.state.with_aftersales(stage=stage, subject=public)

    def finish(self, subject: Booked | None) -> None:
        """A booking has been dealt with. A search that has begun since goes on."""
        state = self.state
        self.begins = state.aftersales.stage == "changing" or state.is_booked or not state.has_search
        self.set_stage("served" if self.begins else "", subject)
        self.carry_on()

    def offer_a_person(self) -> None:
        if contact := self.state.terms.domain.spec.contact:
            self.notices.append(Notice("contact", contact=contact))
        self.question = a.OfferMessage()
        self.carry_on()


def references(state: State, heard: Sequence[a.UserAct]) -> list[str] | None:
    """Those of other conversations' bookings that the turn may be about. None if it is about no booking."""
    sales = state.aftersales
    is_open = sales.stage == "changing" or isinstance(sales.asked, a.ConfirmCancel | a.RequestReference)
    is_open |= bool(sales.subject) and has(heard, a.Question)
    if not (is_open or state.is_booked or has(heard, _ON_BOOKINGS | a.Skip)):
        return None
    given = _given(heard)
    return [*sales.known, *([given] if given and _may_guess(state) else [])]


def _given(heard: Sequence[a.UserAct]) -> str | None:
    return next((as_reference(act.text) for act in heard if isinstance(act, a.Reference)), None)


def _recent_guesses(state: State) -> tuple[float, ...]:
    now = state.terms.domain.spec.now().timestamp()
    return tuple(at for at in state.aftersales.wrong_guesses if at > now - GUESS_SECONDS)


def _may_guess(state: State) -> bool:
    return len(_recent_guesses(state)) < MOST_WRONG_GUESSES


class BookingTalk:
    """One turn's talk about the bookings in a store."""

    def __init__(self, detour: Detour, store: StoreView) -> None:
        self._detour, self._store, self._domain = detour, store, detour.state.terms.domain
        self._standing = [booking for booking in store.bookings if booking.status != "cancelled"]
        subject = detour.state.aftersales.subject
        self._subject = next(
            (b for b in store.bookings if subject and b.reference == subject.reference), None
        )

    def run(self, asked: a.Interruption | None, waiting: Sequence[a.UserAct]) -> None:
        detour, heard = self._detour, self._detour.heard
        if isinstance(asked, a.ConfirmCancel) and self._hear_verdict():
            return
        if isinstance(asked, a.RequestReference):
            if has(heard, a.Reference) and waiting and not has(heard, a.Inform | a.Prefer):
                detour.heard = heard = [*(act for act in heard if isinstance(act, a.Reference)), *waiting]
            elif has(heard, a.Reference):
                detour.heard = heard = [*waiting, *heard]
            elif has(heard, a.Affirm | a.Repeat | a.Unsure) and not has(heard, _ON_THE_TASK | a.Reference):
                return self._ask_for_the_reference(waiting)
            elif not has(heard, _ON_THE_TASK | a.Reference):  # they do not have it
                return detour.offer_a_person()
        if has(heard, _ON_BOOKINGS) or (has(heard, a.Skip) and detour.state.is_booked):
            self._answer()
        else:
            self._follow_the_store()

    def _follow_the_store(self) -> None:
        detour, state = self._detour, self._detour.state
        stage, latest = state.aftersales.stage, self._subject or next(iter(self._store.bookings), None)
        if (state.is_booked or stage == "changing") and latest and latest.status == "cancelled":
            detour.tell("cancelled_by_owner", latest)
            detour.set_stage("", None)
            detour.begins, detour.heard = True, [act for act in detour.heard if act != a.Affirm()]
        elif latest and not state.has_search and (cells := _cells(detour.heard, latest, self._domain)):
            detour.notices += cells
            detour.finish(latest)
        elif stage == "changing" and latest:
            is_a_no = a.Deny() in detour.heard and not has(detour.heard, a.Inform | a.Prefer | a.Alternatives)
            if has(detour.heard, a.Restart | a.Bye) or (is_a_no and not isinstance(state.move, a.Confirm)):
                leaves = a.Bye() in detour.heard
                detour.tell("booking_kept")
                detour.finish(latest)
                detour.heard = [a.Bye()] if leaves else detour.heard
            elif a.Affirm() in detour.heard and isinstance(state.move, a.Offer):
                self._may_go_on(latest, self._store.can_change, "cannot_change")

    def _answer(self) -> None:
        detour, heard, state = self._detour, self._detour.heard, self._detour.state
        given, is_changing = _given(heard), state.aftersales.stage == "changing"
        quoted = given and next((b for b in self._store.bookings if _is_quoted(b, given)), None)
        if given and not quoted:
            return self._turn_away()
        if quoted and quoted.reference not in (known := state.aftersales.known):
            detour.state = state.with_aftersales(known=(*known, quoted.reference)[-_MOST_KNOWN:])
        is_searching = state.has_search and not state.is_booked and not is_changing
        booking = quoted or self._meant() or self._usual()
        if quoted and not has(heard, a.Cancel | a.Change | a.Recall) and self._differs(quoted):
            detour.heard = heard = [*heard, a.Change()]
        if not has(heard, a.Cancel | a.Change | a.Skip):
            self._recall([quoted] if quoted else self._store.bookings, is_searching)
        elif is_changing and not has(heard, a.Cancel) and booking == self._subject:
            detour.heard = [act for act in heard if not isinstance(act, _ON_BOOKINGS | a.Affirm)] or [
                a.Repeat()
            ]
        elif (
            is_searching
            and not quoted
            and (not booking or has(heard, a.Change) or self._is_about_the_search())
        ):
            pass  # there is only a search to drop or to change
        elif not booking and (not self._store.bookings or not state.is_booked):
            self._ask_for_the_reference(heard)
        elif not booking or booking.status == "cancelled":
            detour.tell("nothing_to_cancel", booking or self._store.bookings[0])
            detour.finish(None)
        elif has(heard, a.Cancel) and not (part := self._one_part(booking)):
            if self._may_go_on(booking, self._store.can_cancel, "cannot_cancel"):
                self._ask_about(booking)
        elif self._may_go_on(booking, self._store.can_change and booking.status == "done", "cannot_change"):
            part = self._one_part(booking)
            detour.heard = (
                [part]
                if part
                else self._news(
                    [one for one in heard if not isinstance(one, _ON_BOOKINGS | a.Affirm | a.Deny)]
                )
            )
            detour.set_stage("changing", booking)
            detour.begins = True

    def _news(self, acts: list[a.UserAct]) -> list[a.UserAct]:
        """In "it's Jo, can I come on Friday?" the name says who is asking, and is no new one."""
        names = [
            one for one in acts if isinstance(one, a.Inform) and self._domain.kinds.get(one.slot) == "name"
        ]
        others = [act for act in acts if act not in names]
        return others if has(others, a.Inform | a.Prefer) else acts

    def _differs(self, booking: Booked) -> bool:
        """Whether the message gives a day, time or party that the booking has not."""
        names = (*self._domain.timed, *self._party())
        informs = (act for act in self._detour.heard if isinstance(act, a.Inform) and act.slot in names)
        return not all(
            _has(booking, Constraint(act.slot, act.value, act.op), self._domain) for act in informs
        )

    def _is_about_the_search(self) -> bool:
        return has(self._detour.heard, a.Inform) and not self._meant()

    def _one_part(self, booking: Booked) -> a.Skip | None:
        """Cancelling one of several tasks, which the owner lets users do without, is a change."""
        heard, tasks = self._detour.heard, self._domain.tasks_in(booking.values)
        named = {act.task for act in heard if isinstance(act, a.Skip | a.Switch)}
        own = [task.name for task in tasks if task.optional and {task.name} == named]
        return a.Skip(task=own[0]) if own and tasks[1:] and has(heard, a.Cancel | a.Skip) else None

    def _usual(self) -> Booked | None:
        """The one last spoken of, or else the newest."""
        return self._subject if self._subject in self._standing else next(iter(self._standing), None)

    def _meant(self) -> Booked | None:
        """The one that has most of the values in the message, or else the first of them."""
        heard, domain = self._detour.heard, self._domain
        informs = (act for act in heard if isinstance(act, a.Inform))
        named = [
            Constraint(one.slot, value, one.op)
            for one in informs
            for value in Constraint("", one.value).values
        ]
        if has(heard, a.Change):  # its days and times are the new ones
            named = [wish for wish in named if wish.slot == domain.task.name_column]
        fits = {one.reference: [_has(one, wish, domain) for wish in named] for one in self._standing}
        fitting = (booking for booking in self._standing if any(fits[booking.reference]))
        return max(fitting, key=lambda one: (sum(fits[one.reference]), fits[one.reference]), default=None)

    def _may_go_on(self, booking: Booked, is_able: bool, refusal: NoticeKind) -> bool:
        domain, left = self._domain, minutes_until(self._domain, booking.values)
        is_a_stay = domain.diary is not None and domain.diary.schedule.nights
        least = (
            domain.deadline if domain.deadline is not None else -24 * 60 * is_a_stay if domain.diary else None
        )
        if is_able and (left is None or least is None or left >= least):
            return True
        self._detour.tell("too_late" if is_able else refusal, booking)
        self._detour.finish(booking)
        self._detour.offer_a_person()
        return False

    def _ask_about(self, booking: Booked) -> None:
        detour = self._detour
        is_changing = detour.state.aftersales.stage == "changing"
        detour.begins |= is_changing
        detour.set_stage("", booking)
        public = without_contacts(self._domain, booking.values)
        detour.question = a.ConfirmCancel(booking.shown_reference, booking.title, public)

    def _ask_for_the_reference(self, waiting: Sequence[a.UserAct]) -> None:
        kept = tuple(act for act in waiting if isinstance(act, a.Cancel | a.Change | a.Inform | a.Prefer))
        public = (
            act for act in kept if getattr(act, "slot", None) not in self._domain.kinds.keys() - self._party()
        )
        self._detour.state = self._detour.state.with_aftersales(waiting=tuple(public))
        self._detour.question = a.RequestReference()

    def _party(self) -> set[str]:
        return {name for name, kind in self._domain.kinds.items() if kind == "party"}

    def _turn_away(self) -> None:
        detour, state = self._detour, self._detour.state
        if _may_guess(state):
            guesses = (*_recent_guesses(state), self._domain.spec.now().timestamp())
            detour.state = state.with_aftersales(wrong_guesses=guesses)
            detour.tell("other_reference")
        if _may_guess(detour.state):
            self._ask_for_the_reference(detour.heard)
        else:
            detour.tell("too_many_guesses")
            detour.offer_a_person()

    def _recall(self, bookings: Sequence[Booked], is_searching: bool) -> None:
        detour = self._detour
        if not bookings and not is_searching:
            return self._ask_for_the_reference(())
        kinds: dict[str, NoticeKind] = {
            "done": "recall",
            "unknown": "recall_unknown",
            "cancelled": "booking_cancelled",
        }
        detour.notices += [
            Notice(kinds[one.status], row=one.values, reference=one.shown_reference, title=one.title)
            for one in reversed(bookings)
        ] or [Notice("nothing_booked")]
        detour.notices += _cells(detour.heard, bookings[0], self._domain) if len(bookings) == 1 else []
        if is_searching or detour.state.aftersales.stage == "changing":
            detour.carry_on()
        else:
            detour.finish(bookings[0])

    def _hear_verdict(self) -> bool:
        """On "Shall I cancel?". False if the user has gone on to something else."""
        detour, heard, booking = self._detour, self._detour.heard, self._subject
        answers = [act for act in heard if not isinstance(act, a.Thanks | a.Bye | a.Cancel)]
        if has(heard, a.Reference | a.Change):
            detour.heard += [a.Cancel()] * (not has(heard, a.Change))
            return False
        if (has(heard, a.Inform) and not has(heard, a.Cancel)) or not has(heard, _NO_OTHER_BUSINESS):
            detour.tell("nothing_cancelled")  # or "yes, but only for one of us" would seem to have been done
            return False
        if not booking or booking not in self._standing:
            detour.tell("nothing_to_cancel", booking)
            detour.finish(None)
        elif answers == [a.Affirm()]:
            if self._may_go_on(booking, self._store.can_cancel, "cannot_cancel"):
                detour.set_stage("cancelling", booking)
        elif has(heard, a.Cancel) or not has(heard, a.Deny):
            meant = self._meant() or booking
            detour.notices += [Notice("unsure")] * (meant == booking)
            self._ask_about(meant)
        elif others := self._standing[self._standing.index(booking) + 1 :]:
            self._ask_about(others[0])
        else:
            detour.tell("booking_kept" if booking.status == "done" else "nothing_cancelled")
            detour.finish(self._standing[0])
        return True


def _cells(heard: Sequence[a.UserAct], booking: Booked, domain: Domain) -> list[Notice]:
    """Answers about the booked row, unless the message names another."""
    row, title = without_contacts(domain, booking.values), domain.task.name_column
    asked = [act for act in heard if isinstance(act, a.Question) and not act.about]
    if domain.is_composite or title not in row or any(getattr(act, "slot", None) == title for act in heard):
        return []
    shown = row.keys() & domain.task.slots.keys()
    return [Notice("cell", act.slot, act.value, row=row) for act in asked if act.slot in shown]


def _is_quoted(booking: Booked, given: str) -> bool:
    return given in (booking.reference, as_reference(booking.shown_reference))


def _has(booking: Booked, wish: Constraint, domain: Domain) -> bool:
    if (value := booking.values.get(name := domain.names[domain.number(wish.slot)])) is None:
        return False
    ours, theirs = domain.meaning(name, value), domain.meaning(name, wish.values[0])
    return str(theirs) in str(ours) if wish.op == "contains" else wish.op == "=" and ours == theirs
