import os
from pathlib import Path

os.environ.setdefault(
    "NUMBA_BOUNDSCHECK", "1"
)  # before Numba is imported; commands that tests start inherit it

import pytest
from helpers import BISTRO, BISTRO_SLOTS, make_domain
from rejoinder.kb.domain import load_domain
from rejoinder.kb.schema import LanguageSpec
from rejoinder.nlu.model import Model
from rejoinder.nlu.pretrained import encoder_files, load_encoder
from rejoinder.training import train


@pytest.fixture(scope="session")
def bistro(tmp_path_factory):
    details = {"people": {"type": "number", "min": 1, "max": 8}}
    return make_domain(tmp_path_factory.mktemp("bistro"), BISTRO, BISTRO_SLOTS, details=details)


@pytest.fixture(scope="session")
def restaurants():
    return load_domain("restaurants")


@pytest.fixture(scope="session")
def model():
    """The shipped tagger with its encoder. Unlike a fitted one, it is the same on every machine."""
    return Model(encoder=load_encoder(encoder_files(LanguageSpec().encoder, Path())))


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory, bistro):
    """A short DQN run. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("runs") / "bistro-run"
    train(bistro, folder, effort=0.03)
    return folder
