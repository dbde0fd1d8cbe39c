import itertools

import numpy as np
import pytest
import torch
import wordfreq
from rejoinder.nlu.models.dssm import embed
from rejoinder.nlu.models.encoder import Encoder, best_path
from rejoinder.nlu.models.lstm import Recurrent
from rejoinder.nlu.models.model import widened
from rejoinder.nlu.ontology.lexicon import Lexicon
from rejoinder.nlu.parser.linking import Linker, Nearest
from rejoinder.nlu.text.tokens import commonness, frequencies
from rejoinder.nlu.training.dssm_training import learn_dssm


def test_the_lstm_runs_as_torch_runs_it():
    torch.manual_seed(0)
    lstm = torch.nn.LSTM(8, 12, 2, bidirectional=True)
    ours = Recurrent({f"lstm.{name}": weight.numpy() for name, weight in lstm.state_dict().items()})
    for length in (1, 2, 9):
        inputs = 4 * torch.randn(length, 8)
        assert np.allclose(ours(inputs.numpy()), lstm(inputs)[0].detach(), atol=1e-3)


def test_the_encoder_puts_paraphrases_together_in_any_batch(model):
    texts = ["How much does it cost?", "What is the price?", "My dog likes the beach.", ""]
    encoder = Encoder(model.encoder)
    vectors = encoder.sentences(texts)
    assert vectors[0] @ vectors[1] > 0.6 and vectors[0] @ vectors[2] < 0.2
    assert all(
        encoder.sentences([text])[0] @ vector > 0.99 for text, vector in zip(texts, vectors, strict=True)
    )


def test_viterbi_finds_the_best_of_all_paths():
    random = np.random.default_rng(0)
    for _ in range(20):
        scores, transitions = random.normal(size=(4, 3)), random.normal(size=(4, 3))
        paths = itertools.product(range(3), repeat=4)
        best = max(
            paths, key=lambda path: scores[range(4), path].sum() + transitions[(-1, *path[:-1]), path].sum()
        )
        assert best_path(scores, transitions) == list(best)


def test_the_dssm_links_what_is_too_garbled_to_mend_but_never_a_real_word(restaurants):
    lexicon = Lexicon(restaurants)
    torch.manual_seed(0)
    weights = widened(learn_dssm(lexicon.profiles.values(), 0.5, 0))
    linker = Linker(lexicon, Nearest(lambda texts: embed(texts, weights)))

    def link(text, slot):
        scan = lexicon.scan(text)
        return linker.link(scan, 0, len(scan.tokens), lexicon.profiles[slot])

    assert link("wheeellchairr access", "features").value == "wheelchair access"
    assert not link("Austrian", "cuisine").is_listed


def test_word_frequencies_are_read_as_their_package_reads_them():
    assert list(frequencies()) == list(wordfreq.iter_wordlist("en", "large"))
    for word in ("the", "veggie", "biryani"):
        assert commonness(word) == pytest.approx(wordfreq.zipf_frequency(word, "en", "large"))
