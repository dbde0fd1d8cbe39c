"""The error channel (Li et al. 2017): the agent hears a corrupted copy of what the user said."""

from ..agent.core import records as r
from ..kb.compiled import Array, Record, routine
from ..kb.index.arrays import IS
from .chance import bell, below, happens, uniform

_CONFIDENCE_SPREAD = 0.15
_CONFUSABLE_INTENTS = r.THANKS + 1 - r.AFFIRM


@routine
def _wrong_value(simulation: Record, terms: Array, confusions: Array, slot: int, true_token: int) -> int:
    """A token for `slot` that does not mean what was said, or NO_TOKEN if the slot has no other."""
    op = IS if true_token == r.NO_TOKEN else terms[true_token]["op"] + 0
    true_meaning = -1 if true_token == r.NO_TOKEN else terms[true_token]["meaning"]
    last, choices = simulation["mistakes"][slot] + 0, confusions.shape[2]
    may_stick = last != r.NO_TOKEN and terms[last]["op"] == op and terms[last]["meaning"] != true_meaning
    if may_stick and happens(simulation, simulation["user"]["traits"]["stickiness"]):
        return last
    start = below(simulation, choices)
    for step in range(choices):
        token = confusions[slot, op, (start + step) % choices]
        if terms[token]["meaning"] != true_meaning:
            simulation["mistakes"][slot] = token
            return token
    return r.NO_TOKEN


@routine
def _mishear_value(simulation: Record, terms: Array, confusions: Array, act: Record) -> None:
    """Give the act a wrong value, or a wrong slot with one of its values, or no value at all."""
    substitution, draw = simulation["user"]["traits"]["substitution"], uniform(simulation)
    slot_count, true_token = len(confusions), act["value"]
    if draw >= (1 + substitution) / 2:
        act["value"] = r.NO_TOKEN
    else:
        if draw >= substitution and slot_count > 1:
            act["slot"], true_token = (
                (act["slot"] + 1 + below(simulation, slot_count - 1)) % slot_count,
                r.NO_TOKEN,
            )
        act["value"] = _wrong_value(simulation, terms, confusions, act["slot"], true_token)
    act["kind"] = r.INFORM


@routine
def hear_as_measured(simulation: Record, typists: Record) -> None:
    """Replace the user's drawn errors and confidences by the parser's."""
    traits, scale = simulation["user"]["traits"], 0.5 + 2.5 * uniform(simulation) ** 2
    traits["noise"], traits["substitution"] = typists["noise"] * scale, typists["substitution"]
    traits["intent_noise"] = typists["intent_noise"] / max(typists["noise"], 1e-3)
    traits["confidence"] = (typists["right_confidence"] + typists["wrong_confidence"]) / 2
    traits["confidence_gap"] = typists["right_confidence"] - typists["wrong_confidence"]
    simulation["user"]["scored"] = 1


@routine
def transmit(simulation: Record, terms: Array, confusions: Array) -> None:
    """Fill `heard` from `said`."""
    user, said, heard = simulation["user"], simulation["said"], simulation["heard"]
    traits, count = user["traits"], 0
    for place in range(said["count"]):
        heard["acts"][count] = said["acts"][place]
        act, wrong = heard["acts"][count], False
        if act["kind"] <= r.DONTKNOW and act["slot"] < len(confusions) and act["confidence"] != r.PRESSED:
            wrong = happens(simulation, traits["noise"])
            if wrong:
                _mishear_value(simulation, terms, confusions, act)
                if act["value"] == r.NO_TOKEN:
                    continue
            if act["kind"] == r.INFORM and user["scored"] and act["confidence"] == r.NO_CONFIDENCE:
                mean = traits["confidence"] + traits["confidence_gap"] * (-0.5 if wrong else 0.5)
                act["confidence"] = min(max(mean + _CONFIDENCE_SPREAD * bell(simulation), 0.01), 1.0)
        elif r.AFFIRM <= act["kind"] <= r.THANKS and happens(
            simulation, traits["noise"] * traits["intent_noise"]
        ):
            shift = 1 + below(simulation, _CONFUSABLE_INTENTS - 1)
            act["kind"] = r.AFFIRM + (act["kind"] - r.AFFIRM + shift) % _CONFUSABLE_INTENTS
        count += 1
    heard["count"] = count
