"""Making one wish of "Thai or Indian" and of "wifi and a terrace", and dropping what a sentence overrules."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from ...agent import acts as a
from ...kb.constraints import Constraint
from ..ontology.lexicon import Scan, Sense
from ..ontology.slot_profiles import Profile
from .linking import Way
from .span_acts import Heard

_ADDING, _REPLACING = {"also", "too", "well", "plus", "add"}, {"instead", "rather", "change", "switch"}
_STRESSING = {"actual", "real", "proper", "regular", "only", "rather", "instead", "specifically"}
_CORRECTING = {"no", "actually", "sorry", "mean", "wait", "rather"}


def join_wishes(
    scan: Scan, found: Sequence[Heard], profiles: Mapping[str, Profile], asked: str | None
) -> list[Heard]:
    found = [heard for heard in found if not _only_says_what_a_row_is(scan, heard, found, asked)]
    wanted = [
        (h.act.slot, h.way) for h in found if isinstance(h.act, a.Inform) and h.act.op in ("=", "contains")
    ]
    joined: list[Heard] = []
    latest: dict[str, int] = {}  # for each slot, the place in `joined` of its last wish
    for heard in found:
        if not isinstance(act := heard.act, a.Inform):
            joined += [heard] if all(act != earlier.act for earlier in joined) else []
            continue
        profile, ways = profiles[act.slot], {way for slot, way in wanted if slot == act.slot}
        is_list, place = profile.slot.type == "list", latest.get(act.slot)
        is_settled = ways - {Way.PART} and not is_list and not profile.is_ordered
        if act.op == "!=" and (profile.is_detail or is_settled):
            continue  # "Greek, not Thai" wants Greek
        if place is not None and (merged := _merged(scan, joined[place], heard, profile)):
            joined[place] = Heard(merged, joined[place].start, heard.stop, heard.way)
            continue
        if (
            heard.way == Way.UNLISTED
            and ways - {Way.UNLISTED}
            and not is_list
            and not _opens_a_choice(scan, heard)
        ):
            continue  # "the north of Leeds" wants the north
        adds_up = profile.topic.name == "feature" or not _ADDING.isdisjoint(scan.words)
        if is_list and act.op == "=" and adds_up and _REPLACING.isdisjoint(scan.words):
            heard = heard._replace(act=replace(act, op="all"))
        latest[act.slot] = len(joined)
        joined.append(heard)
    return joined


def _only_says_what_a_row_is(scan: Scan, heard: Heard, found: Sequence[Heard], asked: str | None) -> bool:
    """Where some rows are hostels, "a hotel in Soho" is any row, but "a hotel, not a hostel" is not."""
    if not (
        isinstance(act := heard.act, a.Inform) and act.op != "!=" and scan.is_thing(heard.start, heard.stop)
    ):
        return False
    if act.op == "contains":
        return asked != act.slot
    is_named = any(e.slot == act.slot and e.sense > Sense.SYNONYM for m in scan.mentions for e in m.entries)
    is_contrasted = sum(getattr(other.act, "slot", None) == act.slot for other in found) > 1
    is_stressed = not _STRESSING.isdisjoint(scan.words) or len(scan.words) <= 5
    return not (asked == act.slot or is_named or is_contrasted or is_stressed)


def _opens_a_choice(scan: Scan, heard: Heard) -> bool:
    return scan.words[heard.stop : heard.stop + 1] in (["or"], ["/"])


def _merged(scan: Scan, earlier: Heard, later: Heard, profile: Profile) -> a.Inform | None:
    first, second = earlier.act, later.act
    assert isinstance(first, a.Inform) and isinstance(second, a.Inform)
    ops, between = {first.op, second.op}, set(scan.words[earlier.stop : later.start])
    values = tuple(dict.fromkeys(Constraint("", first.value).values + Constraint("", second.value).values))
    if profile.is_detail:
        counts = [act.value for act in (first, second) if isinstance(act.value, int)]
        if profile.topic.name == "people" and len(counts) == 2 and {"and"} < between:
            return replace(first, value=sum(counts))  # "2 adults and 1 child"
        if profile.topic.name == "people" and between & {"plus", "+"}:
            return first  # which has counted the others in
        return second if between & _CORRECTING or len(values) == 1 else None
    if len(values) > a.MAX_VALUES or not (ops == {"!="} or ops <= {"=", "all", "contains"}):
        return None
    is_list = profile.slot.type == "list"
    goes_on_to_or = between == {","} and "or" in scan.words[later.stop : later.stop + 2]
    is_pair = not is_list and between <= {",", "and"} and Way.UNLISTED not in (earlier.way, later.way)
    if ops == {"!="}:
        op = "!="
    elif between & {"or", "/"} or goes_on_to_or or is_pair:
        op = "contains" if "contains" in ops else "="
    elif is_list and "contains" not in ops:
        op = "all"
    else:
        return second if between & _CORRECTING else None
    confidence = min(first.confidence or 1, second.confidence or 1)
    return a.Inform(first.slot, first.value if len(values) == 1 else values, op, confidence)
