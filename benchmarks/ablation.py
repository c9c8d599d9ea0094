"""Show what each of a model's signals is worth, by fitting the weights again without it.

"held out" fits them on the other sets for each column, which is what to expect on a set never seen.
"""

import sys
from pathlib import Path

import numpy as np
from sets import LINKING, linking_scorer, parser, print_markdown

from nsp_el.presets import PRESETS
from nsp_el.ranking import table
from nsp_el.ranking.ranker import is_settled
from nsp_el.ranking.weights import Weights

sys.path.insert(0, str(Path(__file__).parent.parent))
from training.weights import FITTED, RANKING_COUNTS, SECOND, collect, fit, fit_stages


def chances(stages, settled, observation):
    """As the ranker would answer, and whether it would ask the next-sentence head."""
    reasoned = Weights(
        *({s.name: getattr(s, part) for s in table.SIGNALS} for part in ("ranking", "linking")), 0
    )
    first, second = (
        Weights({**dict.fromkeys(SECOND, 0), **w.ranking}, w.linking, w.bias).over(reasoned) for w in stages
    )
    asks = not is_settled(first, observation.signals, settled, 0.5)
    return (second if asks else first).chances(observation.signals), asks


def score(stages, settled, name, observations):
    """Accuracy, log loss and the share re-ranked. Accuracy is top-1 on the sets that have no NIL."""
    found, asked = zip(*(chances(stages, settled, one) for one in observations), strict=True)
    golds = [one.gold for one in observations]
    answers = [c.argmax() if name in RANKING_COUNTS or c.sum() >= 0.5 else None for c in found]
    right = [answer == gold for answer, gold in zip(answers, golds, strict=True)]
    kept = [1 - c.sum() if gold is None else c[gold] for c, gold in zip(found, golds, strict=True)]
    return 100 * np.mean(right), -np.log(np.maximum(kept, 1e-6)).mean(), 100 * np.mean(asked)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--preset", choices=("default", "fast"), default="default")
    arguments.add_argument(
        "--signals", nargs="+", choices=FITTED, help="by default, those that the model weighs"
    )
    args = arguments.parse_args()
    scorer, settled = linking_scorer(args, args.preset), PRESETS[args.preset].settled
    own = scorer.heads.get(args.preset, scorer.heads["default"]).weights["second"]
    signals = args.signals or [name for name in FITTED if name in own["ranking"] | own["linking"]]
    dev, fitting = collect(args.data, scorer, args.preset, signals)

    def both(sets, without=()):
        return fit_stages(sets, [name for name in signals if name not in without])

    (first, second), alone = both(fitting), fit(fitting, ["margin"])
    trials = {
        args.preset: ((first, second), settled),
        "always re-ranked": ((first, second), np.inf),
        "the one pass alone": ((first, first), 0.0),
        "the margin alone": ((alone, alone), np.inf),
        "without the margin": (both(fitting, ("margin", "ordinary")), settled),
    }
    trials |= {
        f"without `{name}`": (both(fitting, [name]), settled)
        for name in {**second.ranking, **second.linking}
        if name != "margin"
    }
    rows = {label: dict.fromkeys(LINKING, trial) for label, trial in trials.items()}
    # The two short-text sets share their texts, so they are held out together.
    others = {name: {k: v for k, v in fitting.items() if k[:5] != name[:5]} for name in LINKING}
    rows["held out"] = {name: (both(others[name]), settled) for name in LINKING}
    lines = []
    for label, by_set in rows.items():
        scores = np.array([score(*by_set[name], name, dev[name]) for name in LINKING])
        mean, loss, asked = scores.mean(0)
        lines.append(
            [label, *(f"{value:.1f}" for value in (*scores[:, 0], mean)), f"{loss:.3f}", f"{asked:.0f}"]
        )
    print_markdown(["", *LINKING, "mean", "log loss", "% re-ranked"], lines)


if __name__ == "__main__":
    main()
