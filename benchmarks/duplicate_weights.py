"""Fit the weights of similar names in nsp_el/checking/duplicates.py, and print them.

    python benchmarks/duplicate_weights.py $DATA

Every list is made with seed 0, and the companies' stock names come from the even rows only.
"""

import duplicate_sets
import numpy as np
from scipy.optimize import minimize
from sets import parser, work_folder

from nsp_el.checking.duplicates import STATED
from nsp_el.checking.pairs import Pairs
from nsp_el.checking.signals import SIMILAR_NAME


def training_listings(data):
    """Each with its weight. Real names count for more than those that were varied by rule."""
    return [
        (duplicate_sets.with_sisters(duplicate_sets.companies(data, 0, half=0), 100, 0), 2.0),
        (duplicate_sets.starter(0), 1.0),
        (duplicate_sets.public(data, "procedures", "train", 0), 1.0),
        (duplicate_sets.public(data, "abbreviations", "train", 0), 0.3),
        (duplicate_sets.nodes("tuning"), 3.0),
        *((listing, 0.5) for listing in duplicate_sets.generated(data, 0)),
    ]


def observe(listing, weight, work):
    """For each name with candidates: their signals, which of them are right, and the weight."""
    for choice in Pairs(listing.kb(work)).choices():
        has_added = any(one.id in listing.same for pair in choice for one in (pair.entity, pair.other))
        if SIMILAR_NAME in choice[0].signals and (has_added or not listing.is_unclean):
            right = [listing.thing(pair.entity.id) == listing.thing(pair.other.id) for pair in choice]
            yield [pair.signals for pair in choice], right, weight


def fit(observations):
    """A softmax over each name's candidates and "none of them"."""
    signals = [one for some, _, _ in observations for one in some]
    names = [name for name in signals[0] if name not in STATED]
    values = np.array([[one[name] for name in names] for one in signals], float)
    stated = np.array([sum(weight * one.get(name, 0) for name, weight in STATED.items()) for one in signals])
    right = np.concatenate([flags for _, flags, _ in observations])
    sizes, counts = np.array([(len(flags), weight) for _, flags, weight in observations]).T
    sizes = sizes.astype(int)
    firsts = np.cumsum(sizes) - sizes

    def loss(weights):
        odds = np.exp(values @ weights + stated)
        total = 1 + np.add.reduceat(odds, firsts)
        wanted = np.where(np.add.reduceat(right, firsts), np.add.reduceat(odds * right, firsts), 1)
        slope = odds * (1 / total.repeat(sizes) - right / wanted.repeat(sizes)) * counts.repeat(sizes)
        return counts @ np.log(total / wanted) + weights @ weights / 2, slope @ values + weights

    return dict(zip(names, minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x, strict=True))


def main():
    args = parser(__doc__).parse_args()
    work = work_folder(args)
    listings = training_listings(args.data)
    for name, weight in fit([one for pair in listings for one in observe(*pair, work)]).items():
        print(f'    "{name}": {weight:.2f},')


if __name__ == "__main__":
    main()
