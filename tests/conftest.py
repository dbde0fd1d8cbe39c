import os
import shutil
from pathlib import Path

# Before Numba and torch are imported. Commands that tests start inherit both.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # torch's threads spin while another process has their core

import pytest
import safetensors.numpy
from helpers import BISTRO, BISTRO_SLOTS, RELEASED, make_domain
from rejoinder.kb.domain import load_domain
from rejoinder.kb.spec.schema import LanguageSpec
from rejoinder.nlu.models.model import Model
from rejoinder.nlu.models.pretrained import encoder_files, load_encoder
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
    """The default encoder, for intents and side questions."""
    return Model(encoder=load_encoder(encoder_files(LanguageSpec().encoder, Path())))


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory, bistro):
    """A short DQN run. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("runs") / "bistro-run"
    train(bistro, folder, effort=0.03)
    return folder


@pytest.fixture(scope="session")
def released_run(tmp_path_factory, model):
    """A default run of 0.4.0. Its encoder is too large to keep, so it is put back here."""
    folder = shutil.copytree(RELEASED / "run-1-language", tmp_path_factory.mktemp("released") / "run")
    arrays = model.flat() | safetensors.numpy.load_file(folder / "learned.safetensors")
    (folder / "language.safetensors").write_bytes(safetensors.numpy.save(arrays))
    return folder
