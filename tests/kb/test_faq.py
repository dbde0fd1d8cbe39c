import random

import pytest
from helpers import BISTRO
from rejoinder.kb.domain import load_domain
from rejoinder.kb.errors import InputError
from rejoinder.kb.faq import Entry, read_writings, writings_of
from rejoinder.kb.infer.scaffold import init_domain

NAMES = ["Lotus", "The Bell & Whistle"]
MARKDOWN = """\
---
title: Rules
---
# Rules
We hold a table for **ten** minutes.
Ask Dr. Roe, or see [the map](https://example.org/map).

## Lotus
- No prams
- No boots <!-- ask the owner -->

## Vouchers
| Kind | Valid for |
|---|---|
| Gift | 3 months |
"""


def entries(tmp_path, text, name="faq.csv"):
    (tmp_path / name).write_bytes(text.encode())
    return read_writings(tmp_path / name, None, NAMES)


def passages(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    return read_writings(None, tmp_path, NAMES).passages


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("faq.csv", 'question,answer,about\nDogs?,"Yes, small ones.",lotus\nCards?,No.,\n'),
        (
            "faq.csv",
            "\ufeffAbout;Questions;Answers;id\r\nlotus; Dogs?;Yes, small ones.;1\r\n;;;\r\n;Cards?;No.;2",
        ),
        (
            "faq.json",
            '[{"question": "Dogs?", "answer": "Yes, small ones.", "about": "lotus"},'
            '{"question": "Cards?", "answer": "No."}, {"question": "Cards?", "answer": "No."}]',
        ),
    ],
)
def test_an_faq_reads_the_same_however_it_was_saved(tmp_path, name, text):
    expected = [Entry("Dogs?", "Yes, small ones.", "lotus"), Entry("Cards?", "No.")]
    assert entries(tmp_path, text, name).entries == expected


def test_an_entry_about_no_row_is_named_and_never_becomes_general(tmp_path):
    found = entries(tmp_path, "question,answer,about\nDogs?,Yes.,Lotsu\nCats?,No.,bell and whistle\n")
    assert [entry.question for entry in found.entries] == ["Cats?"]
    assert "'Lotsu'" in found.notes[0] and "did you mean 'Lotus'" in found.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("question,reply\nDogs?,Yes\n", "no column 'answer'"),
        ("question,answer\nA?,b\nDogs?,\n", "'Dogs\\?' has no answer"),
    ],
)
def test_a_faulty_faq_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        entries(tmp_path, text)


def test_markdown_loses_its_markup_and_a_heading_can_name_a_row(tmp_path):
    assert [(p.sentences, p.heading, p.about) for p in passages(tmp_path, {"rules.md": MARKDOWN})] == [
        (
            ("We hold a table for ten minutes.", "Ask Dr. Roe, or see the map (https://example.org/map)."),
            "Rules",
            "",
        ),
        (("No prams", "No boots"), "Lotus", "Lotus"),
        (("Kind: Gift; Valid for: 3 months",), "Vouchers", ""),
    ]


def test_a_file_can_name_a_row_and_hidden_ones_are_passed_over(tmp_path):
    files = {
        "rows/bell-and-whistle.txt": "Built\nin 1890. Open daily.",
        ".git/x.txt": "Secret.",
        "a.pdf": "%PDF",
    }
    (passage,) = passages(tmp_path, files)
    assert passage.sentences == ("Built in 1890.", "Open daily.")
    assert (passage.source, passage.about) == ("rows/bell-and-whistle.txt", "bell-and-whistle")


@pytest.mark.parametrize("seed", range(5))
def test_passages_are_short_and_keep_every_word_in_order(tmp_path, seed):
    draw = random.Random(seed)
    gaps = draw.choices([" ", ". ", "\n", "\n\n"], [60, 3 * seed, 2, 0.2], k=3000)
    text = "".join(f"{draw.choice('Ww')}ord{n}{gap}" for n, gap in enumerate(gaps))
    found = [" ".join(passage.sentences).split() for passage in passages(tmp_path, {"long.txt": text})]
    assert [word for passage in found for word in passage] == text.split()
    assert max(map(len, found)) <= 160


def test_a_folder_without_text_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"no \.md or \.txt"):
        passages(tmp_path, {"menu.pdf": "%PDF"})
    with pytest.raises(InputError, match="hold no text"):
        passages(tmp_path, {"menu.md": "# Menu\n"})


def test_init_copies_both_and_writes_nothing_if_either_is_faulty(tmp_path):
    (table := tmp_path / "t.csv").write_text(BISTRO)
    (faq := tmp_path / "Our FAQ.csv").write_text("question,answer,about\nDogs?,Yes.,Roma\n")
    (documents := tmp_path / "pages" / "old").mkdir(parents=True)
    with pytest.raises(InputError):
        init_domain(tmp_path / "bistro", table, faq=faq, documents=documents.parent)
    assert not (tmp_path / "bistro").exists()
    (documents / "a.md").write_text("Since 1890.")
    init_domain(tmp_path / "bistro", table, faq=faq, documents=documents.parent)
    faq.unlink(), (documents / "a.md").unlink()
    writings = writings_of(load_domain(tmp_path / "bistro"))
    assert writings.entries == [Entry("Dogs?", "Yes.", "Roma")] and writings.passages[0].source == "old/a.md"
