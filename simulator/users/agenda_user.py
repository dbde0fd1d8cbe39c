"""The agenda-based user (Schatzmann et al. 2007), with traits. It sees only the agent's reply.

Each turn the user reacts to the agent, strikes what that settles from the agenda, and may volunteer more
from its top.
"""

from ...agent.core import records as r
from ...agent.core.availability import is_timed
from ...agent.core.tasks import first_task
from ...kb.compiled import Array, Record, routine
from ...kb.index.arrays import ALL, NOT, Index
from ...kb.index.exact_lookup import NO_SLOT, row_meets
from ...kb.schedule.free_times import number_on, opening_meets
from ..chance import below, happens
from ..records import START, World
from .agenda import append_act, has_more, pop, say, strike, volunteer
from .steering import ANY_ORDER, attend_to, steers, swap_want, take_a_stand

_ONLY_GREETS = 0.1
_SAYS_DONT_KNOW = 0.15
_PICKS_A_NEAR_MISS = 0.3
_BENDS = 0.3  # on time, on top of the chance of giving up a wish
_CARE_WHEN_ASKED = 4  # a direct question is overlooked this many times less often


@routine
def _tell(simulation: Record, terms: Array, slot: int) -> None:
    """Say what the goal holds for a slot, or that any value will do, unless this turn has said it."""
    user, said = simulation["user"], simulation["said"]
    for place in range(said["count"]):
        if said["acts"][place]["kind"] == r.INFORM and said["acts"][place]["slot"] == slot:
            return
    before = said["count"]
    for place in range(user["goal"]["want_count"]):
        if terms[user["goal"]["wants"][place]]["slot"] == slot:
            append_act(said, r.INFORM, slot, user["goal"]["wants"][place])
    if said["count"] == before and slot != user["goal"]["prefer_slot"]:
        append_act(said, r.DONTKNOW if happens(simulation, _SAYS_DONT_KNOW) else r.DONTCARE, slot, r.NO_TOKEN)
    elif said["count"] == before:
        append_act(said, r.DONTCARE, slot, r.NO_TOKEN)
        _tell_preference(simulation)
    strike(user["agenda"], r.INFORM, slot)


@routine
def _tell_preference(simulation: Record) -> None:
    """Say which end of a column the user wants, and take that off the agenda."""
    goal = simulation["user"]["goal"]
    append_act(simulation["said"], r.PREFER, goal["prefer_slot"], goal["prefer_high"])
    strike(simulation["user"]["agenda"], r.PREFER, goal["prefer_slot"])


@routine
def _wants(goal: Record, terms: Array, token: int) -> bool:
    """Whether the goal has a constraint that means the same as this term."""
    wanted = False
    for place in range(goal["want_count"]):
        wanted |= terms[goal["wants"][place]]["meaning"] == terms[token]["meaning"]
    return wanted


@routine
def _notices(simulation: Record) -> bool:
    """Whether the user sees a mistake this time."""
    return not happens(simulation, simulation["user"]["traits"]["overlooking"])


@routine
def _correct_statements(simulation: Record, terms: Array) -> bool:
    """Put right what the agent has repeated wrongly, as far as it is noticed. Returns whether any was."""
    reply, corrected = simulation["dialogue"]["reply"], False
    for place in range(reply["token_count"]):
        token = reply["tokens"][place]
        if not _wants(simulation["user"]["goal"], terms, token) and _notices(simulation):
            if (
                terms[token]["op"] == NOT or terms[token]["op"] == ALL
            ):  # these add up, so take them back first
                append_act(simulation["said"], r.DONTCARE, terms[token]["slot"], r.NO_TOKEN)
            _tell(simulation, terms, terms[token]["slot"])
            corrected = True
    return corrected


@routine
def _be_asked(user: Record, slot: int) -> None:
    """A question that the user has answered already costs patience."""
    user["traits"]["patience"] -= user["traits"]["irritation"] * user["answered"][slot]
    user["answered"][slot] = 1


@routine
def _answer_request(simulation: Record, terms: Array) -> None:
    """Correct the echo, answer the question, and perhaps say more."""
    slot = simulation["dialogue"]["reply"]["slot"]
    _be_asked(simulation["user"], slot)
    _correct_statements(simulation, terms)
    _tell(simulation, terms, slot)
    volunteer(simulation)


@routine
def _answer_confirm(simulation: Record, terms: Array) -> None:
    """Yes if the value is wanted or the user is careless. Otherwise no, perhaps with the right one."""
    user, reply = simulation["user"], simulation["dialogue"]["reply"]
    careless = happens(simulation, user["traits"]["overlooking"] / _CARE_WHEN_ASKED)
    if careless or _wants(user["goal"], terms, reply["tokens"][0]):
        say(simulation, r.AFFIRM)
        volunteer(simulation)
    else:
        say(simulation, r.DENY)
        if happens(simulation, user["traits"]["explaining"]):
            _tell(simulation, terms, reply["slot"])


@routine
def _answer_reqmore(simulation: Record, terms: Array) -> None:
    """Correct the echo or give the next constraint, and say no only if there is neither."""
    user, told = simulation["user"], _correct_statements(simulation, terms)
    while has_more(user) and not told:
        told = pop(simulation) != r.QUESTION
    if told:
        volunteer(simulation)
    else:
        user["traits"]["patience"] -= user["traits"]["irritation"] * user["said_no_more"]
        user["said_no_more"] = 1
        say(simulation, r.DENY)


@routine
def is_met(index: Index, token: int, reply: Record) -> bool:
    """Whether the rows and details that an offer or a booking shows leave one want unbroken."""
    term = index.terms[token]
    if not index.slots[term["slot"]]["detail"]:
        for task in range(len(index.task_rows)):
            if reply["covers"] >> task & 1 and not row_meets(index, token, reply["standing"][task]):
                return False
        return not reply["proposes"] or opening_meets(index, token, reply["proposal"])
    shown = not index.plan[0]["owners"][term["slot"]] & reply["covers"]
    for place in range(reply["token_count"]):
        shown |= index.terms[reply["tokens"][place]]["meaning"] == term["meaning"]
    return shown


@routine
def _answer_offer(simulation: Record, index: Index) -> None:
    """Object to what the user notices is wrong, or else ask, browse or accept."""
    user, reply = simulation["user"], simulation["dialogue"]["reply"]
    goal, traits, objections = user["goal"], user["traits"], 0
    explains = happens(simulation, traits["explaining"])
    start = below(simulation, goal["want_count"])
    for step in range(goal["want_count"]):
        token = goal["wants"][(start + step) % goal["want_count"]]
        if not is_met(index, token, reply) and _notices(simulation):
            if not objections:
                say(simulation, r.DENY)
            if explains and (not objections or happens(simulation, traits["volunteering"])):
                _tell(simulation, index.terms, index.terms[token]["slot"])
            objections += 1
    if objections:
        return
    is_best = reply["prefer_slot"] == goal["prefer_slot"] and reply["prefer_high"] == goal["prefer_high"]
    prefers = (
        goal["prefer_slot"] != NO_SLOT
        and first_task(index.plan[0]["owners"][goal["prefer_slot"]]) == reply["task"]
    )
    if prefers and not is_best and _notices(simulation):
        _tell_preference(simulation)
        return
    for place in range(user["agenda"]["count"]):  # the card answers them, but some users ask all the same
        act = user["agenda"]["acts"][place]
        if act["kind"] == r.QUESTION and not user["off_topic"][act["slot"]] and happens(simulation, 0.3):
            append_act(simulation["said"], r.QUESTION, act["slot"], r.NO_TOKEN)
    for place in range(goal["question_count"]):
        if not user["off_topic"][goal["questions"][place]]:
            strike(user["agenda"], r.QUESTION, goal["questions"][place] + 0)
    if simulation["said"]["count"]:
        return
    may_browse = reply["matches"] > 1 and not prefers and not user["browsed"]
    user["browsed"] = 1
    if may_browse and happens(simulation, traits["browsing"]):
        say(simulation, r.BROWSE if happens(simulation, 0.5) else r.ALTERNATIVES)
    else:
        user["agreed"] |= reply["covers"]
        say(simulation, r.AFFIRM)


@routine
def _answer_results(simulation: Record, index: Index) -> None:
    """Pick a listed row that looks right, or else say what is wrong with them."""
    goal, reply, fault = simulation["user"]["goal"], simulation["dialogue"]["reply"], NO_SLOT
    start = below(simulation, reply["row_count"])
    for step in range(reply["row_count"]):
        listed, fault = (start + step) % reply["row_count"], NO_SLOT
        for place in range(goal["want_count"]):
            token = goal["wants"][place]
            slot = index.terms[token]["slot"]
            if not index.slots[slot]["detail"] and not row_meets(index, token, reply["rows"][listed]):
                fault = slot if _notices(simulation) else fault
        if fault == NO_SLOT:
            append_act(simulation["said"], r.PICK, NO_SLOT, listed)
            return
    _tell(simulation, index.terms, fault)


@routine
def _give_up(user: Record, terms: Array, slot: int) -> None:
    """Drop the goal's constraints on a slot."""
    goal, kept = user["goal"], 0
    for place in range(goal["want_count"]):
        if terms[goal["wants"][place]]["slot"] != slot:
            goal["wants"][kept] = goal["wants"][place]
            kept += 1
    goal["want_count"] = kept
    strike(user["agenda"], r.INFORM, slot)


@routine
def _falls_back(simulation: Record, terms: Array) -> bool:
    """If the first choice is among what cannot be had, ask for the second. Returns whether it was."""
    user, reply = simulation["user"], simulation["dialogue"]["reply"]
    for place in range(reply["token_count"] if user["fallback"] != r.NO_TOKEN else 0):
        slot = terms[reply["tokens"][place]]["slot"]
        if slot == terms[user["fallback"]]["slot"]:
            swap_want(user["goal"], terms, user["fallback"])
            user["fallback"], user["answered"][slot] = r.NO_TOKEN, 0
            _tell(simulation, terms, slot)
            return True
    return False


@routine
def _is_negotiable(reply: Record, index: Index) -> bool:
    """Users give up wishes, but not a detail such as the day on which they need a room."""
    negotiable = reply["token_count"] > 0 and reply["row_count"] > 0
    for place in range(reply["token_count"]):
        negotiable &= not index.slots[index.terms[reply["tokens"][place]]["slot"]]["detail"]
    return negotiable


@routine
def _bend(simulation: Record, world: World, index: Index) -> None:
    """Take one of the nearest free times, and from now on want just that."""
    user, reply, terms = simulation["user"], simulation["dialogue"]["reply"], index.terms
    goal, listed, place = user["goal"], below(simulation, reply["row_count"]), 0
    opening = reply["nearest"][listed]
    while place < goal["want_count"]:
        token, place = goal["wants"][place], place + 1
        slot, axis = terms[token]["slot"], terms[token]["axis"]
        is_of_a_row = index.slots[slot]["detail"] or row_meets(index, token, opening["row"])
        if not (is_of_a_row and opening_meets(index, token, opening)):
            _give_up(user, terms, slot)
            if is_timed(axis):
                number = number_on(index, opening, axis) % world.moments.shape[1]
                goal["wants"][goal["want_count"]] = world.moments[axis, number]
                goal["want_count"] += 1
            place = user["answered"][slot] = 0
            _tell(simulation, terms, slot)


@routine
def _answer_nomatch(simulation: Record, world: World, index: Index) -> None:
    """Correct a mistake, or else fall back, bend on time, take a near miss, drop a constraint or leave."""
    user, reply = simulation["user"], simulation["dialogue"]["reply"]
    goal, terms = user["goal"], index.terms
    if _correct_statements(simulation, terms) or _falls_back(simulation, terms):
        return
    if reply["lists_times"]:
        if happens(simulation, _BENDS + user["traits"]["relaxing"]):
            _bend(simulation, world, index)
        if not simulation["said"]["count"]:
            say(simulation, r.BYE)
    elif not (_is_negotiable(reply, index) and happens(simulation, user["traits"]["relaxing"])):
        say(simulation, r.BYE)
    elif goal["prefer_slot"] == NO_SLOT and happens(simulation, _PICKS_A_NEAR_MISS):
        listed, place = below(simulation, reply["row_count"]), 0
        while place < goal["want_count"]:
            slot = terms[goal["wants"][place]]["slot"]
            if index.slots[slot]["detail"] or row_meets(index, goal["wants"][place], reply["rows"][listed]):
                place += 1
            else:
                _give_up(user, terms, slot)
                place = 0
        append_act(simulation["said"], r.PICK, NO_SLOT, listed)
    else:
        slot = terms[reply["tokens"][below(simulation, reply["token_count"])]]["slot"]
        _give_up(user, terms, slot)
        _tell(simulation, terms, slot)


@routine
def _change_mind(simulation: Record, terms: Array) -> None:
    """Replace the goal's first constraint with the second thought, and say so."""
    user = simulation["user"]
    user["goal"]["wants"][0], user["second_thought"] = user["second_thought"], r.NO_TOKEN
    slot = terms[user["goal"]["wants"][0]]["slot"]
    user["answered"][slot] = 0
    _tell(simulation, terms, slot)


@routine
def _open_dialogue(simulation: Record, index: Index) -> None:
    """Make the agenda from the goal, in a random order, and say the first items."""
    user, terms = simulation["user"], index.terms
    goal, agenda = user["goal"], user["agenda"]
    user["browsed"] = user["said_no_more"] = agenda["count"] = simulation["said"]["count"] = 0
    user["second_thought"] = r.NO_TOKEN
    if goal["first_thought"] != r.NO_TOKEN and happens(simulation, user["traits"]["fickleness"]):
        user["second_thought"], goal["wants"][0] = goal["wants"][0], goal["first_thought"]
        user["change_turn"] = 2 + below(simulation, 6)
    for place in range(goal["want_count"]):
        append_act(agenda, r.INFORM, terms[goal["wants"][place]]["slot"], goal["wants"][place])
    for place in range(goal["question_count"]):
        append_act(agenda, r.QUESTION, goal["questions"][place] + 0, r.NO_TOKEN)
    if goal["prefer_slot"] != NO_SLOT:
        append_act(agenda, r.PREFER, goal["prefer_slot"], goal["prefer_high"])
    acts, spare = agenda["acts"], agenda["count"]
    for place in range(agenda["count"] - 1, 0, -1):
        other = below(simulation, place + 1)
        acts[spare] = acts[place]
        acts[place] = acts[other]
        acts[other] = acts[spare]
    if user["priority"] != ANY_ORDER:
        attend_to(simulation, index, user["priority"])
        append_act(simulation["said"], r.SWITCH, NO_SLOT, user["priority"])
        volunteer(simulation)
    elif not agenda["count"] or happens(simulation, _ONLY_GREETS):
        say(simulation, r.HELLO)
    else:
        pop(simulation)
        volunteer(simulation)


@routine
def _respond(simulation: Record, world: World, index: Index) -> None:
    """Answer the agent's move, unless the user steers, changes their mind or has run out of patience."""
    user, said, kind = simulation["user"], simulation["said"], simulation["dialogue"]["reply"]["kind"]
    said["count"] = 0
    deciding = kind == r.OFFER or kind == r.NOMATCH
    if len(index.task_rows) > 1 and steers(simulation, index):
        pass
    elif user["second_thought"] != r.NO_TOKEN and (deciding or simulation["turns"] >= user["change_turn"]):
        _change_mind(simulation, index.terms)
    elif kind == r.REQUEST:
        _answer_request(simulation, index.terms)
    elif kind == r.CONFIRM:
        _answer_confirm(simulation, index.terms)
    elif kind == r.REQMORE:
        _answer_reqmore(simulation, index.terms)
    elif kind == r.OFFER:
        _answer_offer(simulation, index)
    elif kind == r.RESULTS:
        _answer_results(simulation, index)
    elif kind == r.NOMATCH:
        _answer_nomatch(simulation, world, index)
    accepts = kind == r.OFFER and said["acts"][0]["kind"] == r.AFFIRM
    if simulation["turns"] >= user["traits"]["patience"] and not accepts:
        user["fed_up"] = said["acts"][0]["kind"] != r.BYE
        said["count"] = 0
        say(simulation, r.BYE)


@routine
def speak(simulation: Record, world: World, index: Index) -> None:
    """Put the user's first words, or their reaction to the agent's reply, in `said`."""
    if simulation["duty"] != START:
        _respond(simulation, world, index)
        return
    if len(index.task_rows) > 1:
        take_a_stand(simulation, index, world.settings[0]["user_type"])
    _open_dialogue(simulation, index)
