"""Train the judge of names' leftovers, and print how it does on the pairs that it did not see.

python -m training.judge
"""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from safetensors.numpy import save
from torch.nn import functional

from nsp_el.names.features import features
from nsp_el.names.judge import JUDGE_FILE, Judge
from training.lengthened_pairs import lengthened_pairs
from training.name_pairs import NamePair, implied_pairs, starter_pairs, written_pairs
from training.rewritten_pairs import rewritten_pairs
from training.unrelated_pairs import unrelated_pairs

Described = Sequence[Sequence[str]]

_NETWORKS, _WIDTH = 4, 12
_EPOCHS, _BATCH, _RATE, _DECAY = 5, 512, 0.014, 0.15
_FEWEST_USES = 6
_DROPOUT = 0.4  # of features, so that the judge copes with words that it has not seen
_UNTYPED_SHARE = 0.5  # many KBs have no types


def train(examples: Sequence[tuple[Described, bool]]) -> dict[str, Any]:
    counts = Counter(name for described, _ in examples for bag in described for name in set(bag))
    names = ["", *sorted(name for name, count in counts.items() if count >= _FEWEST_USES)]
    rows = {name: row for row, name in enumerate(names)}
    numbered = [([[0, *filter(None, map(rows.get, bag))] for bag in one], same) for one, same in examples]
    generator, chance = torch.Generator().manual_seed(0), random.Random(0)
    units = _NETWORKS, _WIDTH
    shapes = {"features": (len(names), *units), "cost": units, "whole": units, "bias": units[:1]}
    weights = {
        name: (
            torch.randn(shape, generator=generator) * (0.02 if name == "features" else 0.3)
        ).requires_grad_()
        for name, shape in shapes.items()
    }
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=_DECAY, fused=True)
    order = [one for _ in range(_EPOCHS) for one in chance.sample(numbered, len(numbered))]
    for at in range(0, len(order), _BATCH):
        described, wanted = zip(*order[at : at + _BATCH], strict=True)
        bags = [bag for one in described for bag in one]
        ids = torch.tensor([row for bag in bags for row in bag])
        kept = (torch.rand(len(ids), _NETWORKS, 1, generator=generator) >= _DROPOUT) / (1 - _DROPOUT)
        read = functional.embedding(ids, weights["features"].flatten(1)).view(-1, *units) * kept
        sums = torch.zeros(len(bags), *units).index_add(0, _owners(bags), read)
        wholes, owners = _starts(described), _owners(described)
        costs = functional.softplus(((sums + sums[wholes][owners]).relu() * weights["cost"]).sum(2))
        scores = (sums[wholes].relu() * weights["whole"]).sum(2) + weights["bias"]
        scores = scores.index_add(0, owners, -costs.index_fill(0, wholes, 0))
        targets = torch.tensor(wanted).float()[:, None].expand_as(scores)
        functional.binary_cross_entropy_with_logits(scores, targets).backward()
        optimiser.param_groups[0]["lr"] = _RATE * (1 - at / len(order))
        optimiser.step()
        optimiser.zero_grad()
    arrays = {name: one.detach().numpy() for name, one in weights.items()}
    arrays["scale"] = np.abs(arrays["features"]).max(0) / 127
    arrays["features"] = (arrays["features"] / arrays["scale"]).round().astype(np.int8)
    return arrays | {"names": np.frombuffer("\n".join(names).encode(), np.uint8)}


def report(judge: Judge, pairs: Sequence[NamePair]) -> None:
    by_field = defaultdict(list)
    for pair, score in zip(pairs, judge.log_odds((one.given, one.listed, "") for one in pairs), strict=True):
        by_field[pair.field].append((score, pair.is_same))
    for field, rows in by_field.items():
        scores, same = np.array(rows).T
        loss = np.logaddexp(0, np.where(same, -scores, scores)).mean()
        right, commoner = ((scores > 0) == same).mean(), max(same.mean(), 1 - same.mean())
        print(f"{field}: {right:.1%} of {len(rows):,} right (baseline {commoner:.1%}), loss {loss:.3f}")


def _starts(groups: Sequence[Sequence[Any]]) -> torch.Tensor:
    return torch.tensor(list(accumulate(map(len, groups[:-1]), initial=0)))


def _owners(groups: Sequence[Sequence[Any]]) -> torch.Tensor:
    return torch.repeat_interleave(torch.tensor(list(map(len, groups))))


def all_pairs() -> list[NamePair]:
    pairs = [*written_pairs(), *starter_pairs()]
    types = {one.listed: one.type for one in pairs}
    return [*pairs, *rewritten_pairs(types), *lengthened_pairs(types), *unrelated_pairs(pairs)]


def main() -> None:
    torch.set_num_threads(1)
    pairs, chance = all_pairs(), random.Random(0)
    seen = [one for one in pairs if not one.is_held_out]
    seen += implied_pairs([one for one in seen if one.field.startswith("pairs")])
    arrays = train(
        [
            (features(one.given, one.listed, one.type * (chance.random() >= _UNTYPED_SHARE)), one.is_same)
            for one in seen
        ]
    )
    JUDGE_FILE.write_bytes(save(arrays))
    report(Judge.from_arrays(arrays), [one for one in pairs if one.is_held_out])


if __name__ == "__main__":
    main()
