"""Train the parser that rejoinder ships, on public corpora and on nlu/lang/en/businesses/.

    python tools/make_parser.py DATA WORK

Run it again after any change to the training text, the labels, the features or the network. It never
trains on MultiWOZ, WOZ, the movie challenge, SGD's dev split, a sixth of Restaurants-8k or the messages in
benchmarks/.
"""

import argparse
from pathlib import Path

import safetensors.torch
import torch
from parser.corpora import restaurants8k, star
from parser.examples import Examples, written_businesses
from parser.export import export_linker, export_network
from parser.linker import paraphrases, train_linker
from parser.network import Network
from parser.training import fine_tune
from rejoinder.kb.spec.schema import LanguageSpec
from rejoinder.nlu.models.encoder import Encoder
from rejoinder.nlu.models.pretrained import encoder_files, load_encoder
from rejoinder.nlu.parser.network import WEIGHTS
from rejoinder.nlu.parser.network import Network as Shipped


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("data", type=Path, help="the folder of public data sets; see docs/benchmarks.md")
    arguments.add_argument(
        "work", type=Path, help="a folder for the checkpoint; one that is there is trained on"
    )
    arguments.add_argument("--steps", type=int, default=24_000)
    arguments.add_argument("--rate", type=float, default=1.4e-4, help="of learning, which falls to nothing")
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument("--out", type=Path, default=WEIGHTS)
    arguments.add_argument("--threads", type=int, default=1, help="for training; one more makes the examples")
    arguments.add_argument(
        "--bfloat16", action="store_true", help="faster on a processor that has it, far slower on others"
    )
    options = arguments.parse_args()
    torch.manual_seed(options.seed)
    torch.set_num_threads(options.threads)
    options.work.mkdir(parents=True, exist_ok=True)
    files, checkpoint = encoder_files(LanguageSpec().encoder, Path()), options.work / "network.safetensors"
    teacher, network = Encoder(load_encoder(files)), Network()
    network.transformer.load_pretrained(files[2])
    if checkpoint.exists():
        network.load_state_dict(safetensors.torch.load_file(checkpoint))
    if options.steps:
        examples = Examples(options.data, teacher, options.seed)
        columns = [c for source in examples.sources.values() for one in source for c in one.columns.values()]
        phrases = sorted({text for column in columns for text in (*column.names, *column.values[:60])})
        plan = options.steps, options.rate, checkpoint, options.bfloat16
        fine_tune(network, examples, teacher, phrases * 2, *plan)
    export_network(network, teacher, options.out)
    businesses = [*written_businesses(), *restaurants8k(options.data)[:1], *star(options.data)]
    export_linker(train_linker(list(paraphrases(businesses)), Shipped(options.out).phrases), options.out)


if __name__ == "__main__":
    main()
