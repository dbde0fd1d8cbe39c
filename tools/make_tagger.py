"""Train the tagger that every run starts from, on made-up tables. No benchmark's table or text is among them.

    python tools/make_tagger.py

Run it again after any change to nlu/lang/en/train.txt, topics.yaml, the features or the network.
"""

import argparse
import json
import re
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from datetime import date
from pathlib import Path
from random import Random

import safetensors.numpy
import torch
from rejoinder.kb.domain import Domain, load_domain
from rejoinder.kb.spec.schema import LanguageSpec
from rejoinder.nlu.datagen.utterance_builder import english_word
from rejoinder.nlu.datagen.utterances import UtteranceGenerator
from rejoinder.nlu.models.encoder import Encoder
from rejoinder.nlu.models.features import Features, word_class
from rejoinder.nlu.models.pretrained import encoder_files, load_encoder
from rejoinder.nlu.ontology.lexicon import Lexicon
from rejoinder.nlu.ontology.slot_profiles import Topic, topics
from rejoinder.nlu.parser.tagger import STARTER
from rejoinder.nlu.text.grammar import Grammar
from rejoinder.nlu.text.tokens import ENGLISH, frequencies, split
from rejoinder.nlu.training.tagger_training import TaggerNetwork, TaggerSettings, examples

Column = tuple[str, dict[str, str], Callable[[], object]]  # its name, its settings and a maker of cells
_ROWS, _PER_TABLE = 60, 400
_USUAL = (
    "price price price place place cuisine cuisine rating kind kind "
    "feature city date time stars genre year brand"
)
_DETAILS = "people people people people date date time time nights guest guest email phone"
_SHOWN = ("phone", "address", "postcode", "link", "description", "email")
_LEVELS = (("cheap", "moderate", "expensive"), ("budget", "mid-range", "luxury"), ("$", "$$", "$$$"))


def _phrase(draw: Random, skew: float) -> str:
    return " ".join(english_word(draw, skew) for _ in range(draw.choice((1, 1, 2)))).title()


def _column(topic: Topic, draw: Random, thing: str) -> Column:
    name, kind = draw.choice(topic.columns[:3] + topic.columns), topic.types[0]
    name = f"{english_word(draw, 3)} {name}" if draw.random() < 0.15 else name
    if topic.name == "price" and draw.random() < 0.4:
        levels = draw.choice(_LEVELS[:1] * 3 + _LEVELS)
        return draw.choice(("price", "price range")), {}, lambda: draw.choice(levels)
    if kind == "number":
        low, high = map(float, topic.samples)
        scale = draw.choice((0.1, 0.2, 1, 30, 2000)) if topic.name == "price" else 1
        unit = {"unit": draw.choice("$$£€")} if topic.name == "price" and draw.random() < 0.5 else {}
        digits = 1 if topic.name == "rating" else None
        return name, {"type": kind, **unit}, lambda: round(draw.uniform(low, high) * scale, digits)
    if kind == "time" and (not topic.samples or draw.random() < 0.75):
        return (
            name,
            {"type": kind},
            lambda: f"{draw.randrange(6, 23)}:{draw.choice(('00', '00', '15', '30'))}",
        )
    if kind == "date" and draw.random() < 0.5:
        return name, {"type": kind}, lambda: date.fromordinal(740_000 + draw.randrange(300)).isoformat()
    values = draw.sample(topic.samples, draw.randint(2, min(12, len(topic.samples))))
    if kind in ("text", "list") and topic.name not in _SHOWN:
        values += [_phrase(draw, 0.8) for _ in range(draw.choice((0, 0, 1, 4)))]
        values += [thing] * (topic.name == "kind" and draw.random() < 0.4)
    if (
        "list" in topic.types
        and topic.name not in _SHOWN
        and draw.random() < (0.9 if kind == "list" else 0.25)
    ):
        return name, {"type": "list"}, lambda: ", ".join(draw.sample(values, 2))
    return (
        name,
        {"use": "show"} if topic.name in _SHOWN and draw.random() < 0.85 else {},
        lambda: draw.choice(values),
    )


def _odd_column(draw: Random) -> Column:
    """A column about something that no topic covers."""
    name, share = _phrase(draw, 2).lower(), draw.random()
    if share < 0.45:
        name = draw.choice(topics()["feature"].samples) if draw.random() < 0.85 else name
        return name, {"type": "yes/no"}, lambda: draw.choice(("yes", "no"))
    if share < 0.7:
        top, unit = (
            10 ** draw.randint(1, 6),
            draw.choice(({}, {"unit": draw.choice(("cc", "gb", "cm", "ml", "watts"))})),
        )
        return name, {"type": "number", **unit}, lambda: draw.randrange(top)
    values = [_phrase(draw, 1.5) for _ in range(draw.randint(2, 12))]
    values += [f"{draw.choice('ABGPRX')}{draw.choice(('', '-', ' '))}{draw.randint(1, 20)}", "3D"][
        : draw.choice((0, 0, 2))
    ]
    return name, {}, lambda: draw.choice(values)


def made_up_domain(folder: Path, draw: Random) -> Domain:
    known, thing = topics(), Grammar("train", draw).say("thing", {})
    everything = [name for name in known if name not in ("other", "name", "guest", "nights")]
    chosen = draw.sample(_USUAL.split(), draw.randint(2, 6)) + draw.sample(everything, draw.randint(1, 5))
    chosen += draw.sample(_SHOWN[:3], draw.randint(0, 3)) + [
        "origin",
        "destination",
        "leaving",
        "arriving",
    ] * (draw.random() < 0.15)
    chosen = list(dict.fromkeys(chosen)) + draw.choices(chosen[:3], k=draw.choice((0, 0, 0, 1, 2)))
    columns = [_column(known[name], draw, thing) for name in chosen] + [
        _odd_column(draw) for _ in range(draw.randint(0, 4))
    ]
    makers = {name: (settings, cell) for name, settings, cell in columns}
    pairs = [
        name for name, (_, _, cell) in zip(chosen, columns, strict=False) if name in ("origin", "destination")
    ]
    if len(pairs) == 2:  # the same towns at both ends
        (first, *_), (second, *_) = (columns[chosen.index(name)] for name in pairs)
        makers[second] = makers[first]
    texts = [cell for settings, cell in makers.values() if not settings] or [lambda: ""]
    makes = [_phrase(draw, 0.5) for _ in range(6)]

    def row_name() -> str:
        forms = (
            _phrase(draw, 4), f"The {_phrase(draw, 1.5)}", f"{_phrase(draw, 1)} {thing}",
            f"{_phrase(draw, 1)} {draw.choice(texts)()}",
            f"{_phrase(draw, 2)} {draw.choice(('of the', 'and', '&', 'in', 'on the'))} {_phrase(draw, 2)}",
            f"{draw.choice(makes)} {_phrase(draw, 0.6)} {draw.choice(('', 2, 3, 500, 'XL', '1.5 GT'))}",
            f"{draw.choice(known['guest'].samples)}'s {english_word(draw)}",
        )  # fmt: skip
        return draw.choice(forms).strip()

    title = draw.choice(("name", "name", "title", thing, f"{thing} name"))
    makers = {**makers, title: ({}, row_name)}
    details = {}
    for topic in {
        known[name].name: known[name]
        for name in draw.sample(_DETAILS.split(), draw.choice((0, 0, 1, 2, 3, 4)))
    }.values():
        if (
            topic.name not in chosen
            and (name := draw.choice(topic.columns[:4] if topic.name == "people" else topic.columns[:1]))
            not in makers
        ):
            details[name] = {"type": topic.types[0]}
    rows = [{name: cell() for name, (_, cell) in makers.items()} for _ in range(_ROWS)]
    slots = {name: settings for name, (settings, _) in makers.items()}
    task = {
        "name": draw.choice((thing, "bot")),
        "table": "table.json",
        "name_column": title,
        "slots": slots,
        "details": details,
    }
    (folder / "table.json").write_text(json.dumps(rows))
    (folder / "domain.yaml").write_text(json.dumps({"format": 1, "tasks": [task]}))
    return load_domain(folder)


def vocabulary() -> list[str]:
    """The words of the templates and the topics, and those that the speaker adds.

    The first stands for all others.
    """
    text = " ".join(
        (ENGLISH / name).read_text("utf-8") for name in ("train.txt", "topics.yaml", "synonyms.txt")
    )
    text = re.sub(r"samples: .*(\n    .*)*|^#.*", "", text, flags=re.M)
    lexicon = Lexicon(load_domain("restaurants"))
    lessons = UtteranceGenerator(Features(lexicon, None), 0)
    said = Counter(word for _ in range(40_000) for word in split(lessons.utterance().text))
    table = set(split(" ".join(value for profile in lexicon.profiles.values() for value in profile.values)))
    common = [
        word for word, count in said.items() if count >= 25 and (word not in table or not word.isalpha())
    ]
    shortened = [word.replace("'", "") for word in re.findall(r"\w+'\w+", text)]
    return [
        "",
        *sorted(set(map(word_class, [*split(text), *common, *shortened, *list(frequencies())[:150]]))),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--utterances", type=int, default=400_000)
    parser.add_argument("--out", type=Path, default=STARTER)
    options, started = parser.parse_args(), time.monotonic()
    settings = TaggerSettings(utterances=options.utterances, passes=2, batch=96, learning_rate=4e-3)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    encoder, lessons = Encoder(load_encoder(encoder_files(LanguageSpec().encoder, Path()))), []
    with tempfile.TemporaryDirectory() as folder:
        words = vocabulary()
        for seed in range(settings.utterances // _PER_TABLE):
            features = Features(Lexicon(made_up_domain(Path(folder), Random(seed)), words), encoder)
            maker = UtteranceGenerator(features, seed)
            lessons += examples((maker.utterance() for _ in range(_PER_TABLE)), features)
    print(
        f"{len(lessons):,} utterances and {len(words):,} words after {time.monotonic() - started:.0f} s",
        flush=True,
    )
    network = TaggerNetwork(words, encoder)
    for step, share in enumerate(network.learn(lessons, settings, 0), 1):
        if step % 500 == 0:
            print(f"{share:.0%} after {time.monotonic() - started:.0f} s", flush=True)
    options.out.write_bytes(safetensors.numpy.save(network.weights()))


if __name__ == "__main__":
    main()
