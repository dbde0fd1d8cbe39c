"""Linking a mention to a column's value: the DSSM, fuzzy matching, the sentence encoder, and what is shipped.

A tenth of each column's values are taken out of the table; a mention of one must be linked to nothing. Typos
and partial names are generated. The synonyms, and the near misses beside them, are model-labelled.
"""

import csv
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from common import REJOINDER, output_of, parser, print_row
from rapidfuzz import fuzz, process, utils
from rejoinder.kb.domain import Domain, load_domain
from rejoinder.kb.spec.schema import LanguageSpec
from rejoinder.nlu.models.dssm import embed
from rejoinder.nlu.models.encoder import Encoder
from rejoinder.nlu.models.model import widened
from rejoinder.nlu.models.pretrained import encoder_files, load_encoder
from rejoinder.nlu.nlg.typist import mistype
from rejoinder.nlu.ontology.lexicon import Lexicon
from rejoinder.nlu.ontology.slot_profiles import profiles
from rejoinder.nlu.parser.linking import Linker, Nearest
from rejoinder.nlu.training.dssm_training import learn_dssm

COLUMNS = {
    "multiwoz/restaurant_db.json": ("name", "food", "area", "pricerange"),
    "catalog-restaurants/table.csv.gz": ("Location", "Cuisine", "Feature"),
    "movies-vega/movies.json.gz": ("Title", "Director", "Major Genre"),
}
# For each column, mention=value. With nothing after the sign, the column has no such value.
_WRITTEN = {
    "food": "italy=italian, sushi=japanese, curry=indian, tapas=spanish, fish=seafood, english=british, "
    "austrian=, ethiopian=, irish=, indonesian=, persian=, danish=, south american=, moroccan=, german=, "
    "cuban=",
    "area": "center=centre, downtown=centre, northern=north, westside=west, middle of town=centre, "
    "suburbs=, airport=",
    "pricerange": "moderately=moderate, inexpensive=cheap, upscale=expensive, mid range=moderate, "
    "cheaply=cheap, costly=expensive, low priced=cheap, free=",
    "Cuisine": "barbecue=BBQ, sweets=Desserts, drinks=Beverages, burgers=Burger, icecream=Ice Cream, "
    "coffee shop=Cafe, fish=Seafood, juice=Juices, swedish=, peruvian=, polish=, nigerian=, west indian=",
    "Feature": "veggie=Vegetarian Only, outside seating=Outdoor Seating, wi-fi=Wifi, "
    "disabled access=Wheelchair Accessible, child friendly=Kid Friendly, live band=Live Music, "
    "roof terrace=Rooftop, sauna=, paid wifi=, dog grooming=",
    "Major Genre": "scary=Horror, funny=Comedy, comedies=Comedy, documentaries=Documentary, "
    "rom com=Romantic Comedy, cowboy=Western, musicals=Musical, thrillers=Thriller/Suspense, anime=, war=, "
    "sport=, biography=",
}
KINDS = ("typo", "typos", "partial", "synonym", "absent")
Scorer = Callable[
    [str, str], tuple[str | None, float]
]  # from a mention and a column to a value and its score


class Mention(NamedTuple):
    kind: str
    text: str
    column: str
    value: str | None


def mentions(column: str, kept: list[str], removed: list[str], draw: Random) -> Iterator[Mention]:
    def mistyped(text: str) -> str:
        words = text.split()
        place = draw.choice([place for place, word in enumerate(words) if len(word) > 3] or [-1])
        return (
            text
            if place < 0
            else " ".join([*words[:place], mistype(words[place], draw), *words[place + 1 :]])
        )

    for value in draw.sample(kept, min(60, len(kept))):
        yield Mention("typo", mistyped(value).lower(), column, value)
        yield Mention("typos", mistyped(mistyped(value)).lower(), column, value)
        part = value.lower().split()[:-1]
        if len(part) > 1 and sum(set(part) <= set(other.lower().split()) for other in kept) == 1:
            yield Mention("partial", " ".join(part), column, value)
    yield from (Mention("absent", value.lower(), column, None) for value in removed[:60])
    for text, _, value in (pair.partition("=") for pair in _WRITTEN.get(column, "").split(", ") if pair):
        if not value or value in kept:
            yield Mention("synonym" if value else "absent", text, column, value or None)


def prepare(data: Path, work: Path) -> tuple[Domain, list[Mention]]:
    """One table with the kept values of every column, and the mentions."""
    draw, columns, found = Random(0), {}, []
    for number, (table, names) in enumerate(COLUMNS.items()):
        if not (folder := work / f"linking-{number}").exists():
            output_of(*REJOINDER, "init", folder, "--table", data / table)
        for name in names:
            values = sorted(profiles(load_domain(folder))[name].values)
            draw.shuffle(values)
            columns[name] = values[len(values) // 10 :]
            found += mentions(name, columns[name], values[: len(values) // 10], draw)
    (folder := work / "linking").mkdir(exist_ok=True)
    with (folder / "table.csv").open("w", newline="") as file:
        rows = (
            [values[row % len(values)] for values in columns.values()]
            for row in range(max(map(len, columns.values())))
        )
        csv.writer(file).writerows([columns, *rows])
    slots = ", ".join(f"{name}: {{}}" for name in columns)
    task = f"{{name: all, table: table.csv, name_column: name, slots: {{{slots}}}}}"
    (folder / "domain.yaml").write_text(f"format: 1\ntasks: [{task}]\n")
    draw.shuffle(found)
    return load_domain(folder), found


def scorers(domain: Domain) -> dict[str, Scorer]:
    lexicon = Lexicon(domain)
    columns = lexicon.profiles
    encoder = Encoder(load_encoder(encoder_files(LanguageSpec().encoder, Path())))
    torch.manual_seed(0)
    dssm = widened(learn_dssm(columns.values(), 1, 0))

    def fuzzy(text: str, column: str) -> tuple[str, float]:
        return process.extractOne(
            text, columns[column].values, scorer=fuzz.ratio, processor=utils.default_process
        )[:2]

    def by_vectors(nearest: Nearest) -> Scorer:
        return lambda text, column: nearest(text, columns[column])

    def by_linker(linker: Linker) -> Scorer:
        def score(text: str, column: str) -> tuple[str | None, float]:
            lexicon.mended.cache_clear()
            scan = lexicon.scan(text)
            link = linker.link(scan, 0, len(scan.tokens), columns[column])
            return None if not link.is_listed or link.op != "=" else str(link.value), 1

        return score

    by_dssm, by_encoder = Nearest(partial(embed, weights=dssm)), Nearest(encoder.sentences)
    return {
        "Fuzzy matching": fuzzy,
        "DSSM": by_vectors(by_dssm),
        "Sentence encoder": by_vectors(by_encoder),
        "The linker without the DSSM": by_linker(Linker(lexicon)),
        "The linker": by_linker(Linker(lexicon, by_dssm)),
    }


def accuracies(found: list[tuple[Mention, str | None, float]], threshold: float) -> list[float]:
    right = defaultdict(list)
    for mention, value, score in found:
        right[mention.kind].append((value if score >= threshold else None) == mention.value)
    return [float(np.mean(right[kind])) for kind in KINDS]


def main() -> None:
    options = parser(__doc__).parse_args()
    torch.set_num_threads(1)
    domain, asked = prepare(options.data, options.work)
    print_row(
        "",
        *(f"{kind} ({sum(m.kind == kind for m in asked[1::2])})" for kind in KINDS),
        "mean",
        "threshold",
        "time",
    )
    for name, score in scorers(domain).items():
        for column in domain.searchable:
            score("warming up", column)
        started = time.perf_counter()
        found = [(mention, *score(mention.text, mention.column)) for mention in asked]
        took = (time.perf_counter() - started) / len(asked)
        threshold = max(
            sorted({score for *_, score in found[::2]}), key=lambda limit: sum(accuracies(found[::2], limit))
        )
        shares = accuracies(found[1::2], threshold)  # tuned on one half, reported on the other
        print_row(
            name,
            *(f"{share:.2f}" for share in (*shares, np.mean(shares), threshold)),
            f"{1000 * took:.2f} ms",
        )


if __name__ == "__main__":
    main()
