"""The first way in which the bot asks for a slot: by its topic, or else by its type and its values."""

from ..ontology.slot_profiles import Profile
from .phrases import Phrases, yes_no_kind, yes_no_label
from .wordbook import WORDS, found, joined, rewritten

_FEW_VALUES, _SHORT_VALUE = 4, 20


def first_question(phrases: Phrases, profile: Profile) -> str | None:
    topic, slot, forms = profile.topic, profile.slot, WORDS["questions"]
    label = phrases.label(profile.name)
    is_apt = topic.bare == "=" or profile.is_continuous or topic.name in ("stars", "capacity")
    if own := WORDS["column_questions"].get(profile.label):
        return own
    if topic.ask and is_apt and not profile.shares_topic:
        return topic.ask.format(label=profile.label)
    if slot.type == "yes/no":
        form = forms.get("detail_" * profile.is_detail + yes_no_kind(profile))
        return form and form.format(label=yes_no_label(profile))
    if slot.type in ("date", "time") and slot.type not in label:
        return None if slot.past else forms[slot.type].format(label=label)
    if profile.is_detail:
        is_plural = rewritten("singulars", profile.label) != profile.label
        return forms.get(f"detail_{slot.type}s", "").format(label=profile.label) if is_plural else None
    if profile.is_ordered:
        return forms["number"].format(label=label)
    shown = [phrases.value(profile.name, value) for value in profile.values[:_FEW_VALUES]]
    is_few = 1 < len(profile.values) <= _FEW_VALUES and max(map(len, shown)) <= _SHORT_VALUE
    if shown and found("meaningless", label):
        return forms["unlabelled" if is_few else "unlabelled_many"].format(values=joined(shown, "or"))
    fields = {"label": rewritten("singulars", label), "values": joined(shown, "or")}
    return forms["few" if is_few else "one_of"].format(**fields)
