import random

import numpy as np
from rejoinder.kb.tables.pieces import Pieces


def lists(pieces):
    return [
        [pieces.names[n] for n in pieces.numbers[pieces.owners == text]] for text in range(len(pieces.sizes))
    ]


def test_the_arrays_agree_with_cutting_each_text():
    draw = random.Random(0)
    for count in (0, 1, 5, 600):
        texts = ["".join(draw.choices("ab- ", k=draw.randrange(7))) for _ in range(count)]
        pieces = Pieces.of(texts, str.split).cut(lambda word: list(filter(None, word.split("-"))))
        expected = [text.replace("-", " ").split() for text in texts]
        assert lists(pieces) == expected
        assert list(map(sorted, lists(pieces.once_each()))) == [sorted(set(found)) for found in expected]
        chosen = [draw.randrange(count) for _ in range(count)]
        assert lists(pieces.take(np.array(chosen, int))) == [expected[text] for text in chosen]
