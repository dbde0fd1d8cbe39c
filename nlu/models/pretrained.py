"""Fetching a pretrained encoder, by its name on Hugging Face or from a folder, and making it small."""

import json
from pathlib import Path

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from ...kb.errors import InputError, reading
from .model import Arrays

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_REVISIONS = {  # of the default models, since the shipped weights and thresholds were fitted to these
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "deepset/tinyroberta-squad2": "12b287c9df677e28b07f0a023850dba68c997dbf",
}
_UNUSED_POSITIONS = {"bert": 0, "roberta": 2}  # by the type of model
_LINEAR = {"mix": "attention.output.dense", "widen": "intermediate.dense", "narrow": "output.dense"}
_NORMS = {"mix_norm": "attention.output.LayerNorm", "narrow_norm": "output.LayerNorm"}
_WEIGHT_STEPS = 63  # with a full 127, pairs of products overflow on processors without VNNI


def encoder_files(name: str, beside: Path, setting: str = "language.encoder") -> list[Path]:
    """The model's files, in a folder relative to `beside`, in the cache, or downloaded. Raises InputError."""
    if (folder := beside / Path(name).expanduser()).is_dir():
        if missing := [file for file in _FILES if not (folder / file).is_file()]:
            raise InputError(f"{folder} has no {missing[0]}; an encoder's folder holds {', '.join(_FILES)}")
        return [folder / file for file in _FILES]
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    revision = _REVISIONS.get(name)
    try:
        cached = [try_to_load_from_cache(name, file, revision=revision) for file in _FILES]
        return [
            Path(path if isinstance(path, str) else hf_hub_download(name, file, revision=revision))
            for file, path in zip(_FILES, cached, strict=True)
        ]
    except Exception as error:  # it lets through the errors of whichever HTTP client its release uses
        raise InputError(_why_not(name, error, setting)) from None


def _why_not(name: str, error: Exception, setting: str) -> str:
    from huggingface_hub import errors

    if isinstance(error, errors.HFValidationError | errors.RepositoryNotFoundError):
        return f"{name} is neither a folder nor a model that Hugging Face offers you: check {setting}"
    if isinstance(error, errors.EntryNotFoundError) and not isinstance(error, errors.LocalEntryNotFoundError):
        return f"Hugging Face has no {name} with {', '.join(_FILES)}: check {setting}"
    cause = getattr(error, "strerror", None) or type(error.__cause__ or error).__name__  # no proxy's password
    checks = "the network and any proxy" if name in _REVISIONS else "its spelling, the network and any proxy"
    remedy = f"check {checks}, or set {setting} in domain.yaml to a folder that holds the model"
    remedy += ", or train with --acts-only" * setting.startswith("language")
    return f"the encoder {name} is not cached and cannot be downloaded ({cause}): {remedy}"


def load_encoder(files: list[Path]) -> Arrays:
    """The weights that `Encoder` takes."""
    config_file, tokenizer_file, weights_file = files
    try:
        with reading(config_file):
            config = json.loads(config_file.read_text("utf-8-sig"))
        if (kind := config["model_type"]) not in _UNUSED_POSITIONS or config.get(
            "hidden_act", "gelu"
        ) != "gelu":
            raise ValueError(f"it is of type {kind}")
        given = safetensors.numpy.load_file(weights_file)
        weights = _converted({name.removeprefix(f"{kind}."): array for name, array in given.items()}, config)
    except (KeyError, ValueError, TypeError, safetensors.SafetensorError) as error:
        raise InputError(
            f"{weights_file.parent} holds no BERT model that can be read ({error}); choose another encoder"
        ) from None
    return weights | {"tokenizer": np.frombuffer(tokenizer_file.read_bytes(), np.uint8)}


def _converted(given: Arrays, config: dict) -> Arrays:
    def of(name: str) -> NDArray[np.float32]:
        older = name.replace("LayerNorm.weight", "LayerNorm.gamma").replace(
            "LayerNorm.bias", "LayerNorm.beta"
        )
        return given[name if name in given else older].astype(np.float32)

    embeddings = of("embeddings.word_embeddings.weight")
    words, scale = _quantised(embeddings, 127)
    positions = of("embeddings.position_embeddings.weight")[_UNUSED_POSITIONS[config["model_type"]] :]
    segments = of("embeddings.token_type_embeddings.weight")
    weights = {
        "epsilon": np.array([config.get("layer_norm_eps", 1e-12)]),
        "heads": np.array([config["num_attention_heads"]]),
        "words": words,
        "words.scale": scale,
        "words.mean": embeddings.mean(0),
        "positions": positions + segments[0],
        "second": segments[-1] - segments[0],
        "norm": of("embeddings.LayerNorm.weight"),
        "norm.bias": of("embeddings.LayerNorm.bias"),
    }
    if "qa_outputs.weight" in given:  # it has learned to mark where an answer starts and ends
        weights |= {
            "ends": np.ascontiguousarray(of("qa_outputs.weight").T),
            "ends.bias": of("qa_outputs.bias"),
        }
    sources = {"attend": [f"attention.self.{part}" for part in ("query", "key", "value")]}
    for layer in range(config["num_hidden_layers"]):
        for name, parts in (sources | {name: [part] for name, part in (_LINEAR | _NORMS).items()}).items():
            matrix, bias = (
                np.concatenate([of(f"encoder.layer.{layer}.{part}.{kind}") for part in parts])
                for kind in ("weight", "bias")
            )
            if name not in _NORMS:
                matrix, weights[f"{layer}.{name}.scale"] = _quantised(matrix, _WEIGHT_STEPS)
            weights |= {f"{layer}.{name}": np.ascontiguousarray(matrix.T), f"{layer}.{name}.bias": bias}
    return weights


def _quantised(rows: NDArray[np.float32], steps: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scale = np.abs(rows).max(1) / np.float32(steps) + np.float32(1e-12)
    return np.round(rows / scale[:, None]).astype(np.int8), scale
