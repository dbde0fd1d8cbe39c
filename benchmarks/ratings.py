"""The rating predictor against people's ratings of whole dialogues (Sun et al. 2021).

The model was chosen on the dialogues at even places. Those at odd places are the test: each is predicted by
ten-fold cross-validation over all dialogues, and also by a model that has seen only the even ones.
"""

import gzip

import numpy as np
from common import parser, print_row
from rejoinder.training.feedback.ratings import Talk, predict_ratings
from scipy.stats import bootstrap, spearmanr


def correlation(predicted: np.ndarray, ratings: np.ndarray) -> str:
    def rho(one: np.ndarray, other: np.ndarray) -> float:
        return spearmanr(one, other)[0]

    found = bootstrap((predicted, ratings), rho, paired=True, n_resamples=1000, method="percentile", rng=0)
    return "{:.3f} ({:.2f} to {:.2f})".format(rho(predicted, ratings), *found.confidence_interval)


def main() -> None:
    text = gzip.decompress((parser(__doc__).parse_args().data / "uss" / "MWOZ.txt.gz").read_bytes()).decode()
    talks, marks = [], []
    for block in text.strip().split("\n\n"):
        *lines, overall = (line.split("\t") for line in block.strip("\n").split("\n"))
        said, replies = ([line[1] for line in lines if line[0] == side] for side in ("USER", "SYSTEM"))
        talks.append(Talk(said, replies, [f"{line[0]}-{line[2]}" for line in lines]))
        marks.append([int(mark) for mark in overall[3].split(",")])
    ratings, places = np.array(list(map(np.mean, marks))), np.arange(len(talks))

    def predicted(held_out: np.ndarray) -> np.ndarray:
        known, unknown = ([talks[place] for place in places[part]] for part in (~held_out, held_out))
        return predict_ratings(known, ratings[~held_out], unknown).ratings

    crossed, odd = np.zeros(len(talks)), places % 2 == 1
    for fold in range(10):
        crossed[places // 2 % 10 == fold] = predicted(places // 2 % 10 == fold)
    lengths = np.array([len(talk.said) for talk in talks])
    one, others = np.array([(first, np.mean(rest)) for first, *rest in marks]).T
    print_row("Predictor, ten folds, test half", correlation(crossed[odd], ratings[odd]))
    print_row("Predictor, ten folds, all", correlation(crossed, ratings))
    print_row("Predictor, from the other half alone", correlation(predicted(odd), ratings[odd]))
    print_row("Dialogue length, test half", correlation(lengths[odd], ratings[odd]))
    print_row("One rater against the others, all", correlation(one, others))


if __name__ == "__main__":
    main()
