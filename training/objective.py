"""What the reader is trained to do, as a sum of losses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from nsp_el.detection.tags import TAGS
from nsp_el.duel_types import DUEL_TYPES
from nsp_el.scoring.torch_runtime import margins
from training.batch import Batch, Packed, SpanId, pack

# Set by hand.
LOSS_WEIGHTS = {"gloss": 1.0, "name": 0.4, "prompt": 0.7, "types": 0.4, "tags": 2.0, "states": 1.5}
_COSINE_TO_LOGIT = 16.0
_SMOOTHING = 0.05  # rival senses overlap, and written examples are easier than real ones


def embed(bert: Any, packed: Packed) -> Tensor:
    state: Tensor = bert.bert.embeddings(
        input_ids=packed.ids, token_type_ids=packed.segments, position_ids=packed.positions
    )
    return state


def encode(bert: Any, packed: Packed) -> Tensor:
    """The last layer's output, as [token, hidden]."""
    state = embed(bert, packed)
    for layer in bert.bert.encoder.layer:
        state = layer(state, attention_mask=packed.attention_bias)
    return state.flatten(0, 1).float()


class Objective(nn.Module):
    """Its linear heads serve training alone. The shipped ones are fitted afterwards, by heads.py."""

    def __init__(self, hidden: int, teacher_states: Any) -> None:
        super().__init__()
        sizes = TAGS, len(DUEL_TYPES), len(DUEL_TYPES), teacher_states.shape[1]
        heads = self.tags, self.mention_types, self.description_types, self.states = [
            nn.Linear(hidden, size) for size in sizes
        ]
        for head in heads:  # so that the encoder is left alone until a head has something to say
            nn.init.zeros_(head.weight)
            nn.init.zeros_(head.bias)
        self.nil_cosines = nn.Parameter(torch.full((2,), 0.2))
        sample = teacher_states.astype(np.float32)
        self._teacher_mean, self._teacher_deviation = sample.mean(0), sample.std(0)

    def forward(self, bert: Any, batch: Batch) -> dict[str, Tensor]:
        packed = pack(batch.readings, str(self.nil_cosines.device))
        state = encode(bert, packed)

        def pooled(spans: Sequence[SpanId]) -> Tensor:
            shares = np.zeros((len(spans), len(state)), np.float32)
            for row, (reading, number) in zip(shares, spans, strict=True):
                start, end = (packed.starts[reading] + at for at in batch.readings[reading].spans[number])
                row[start:end] = 1 / (end - start)
            return torch.from_numpy(shares).to(state) @ state

        def by_token(targets: dict[int, Any]) -> tuple[Tensor, Any]:
            rows = [packed.starts[one] + 1 + at for one, some in targets.items() for at in range(len(some))]
            return state[rows], np.concatenate(list(targets.values()), dtype=np.float32)

        losses = {}
        if batch.choices:
            definitions = sorted({one for choice in batch.choices for one in choice.definitions})
            mentions = _directions(pooled([choice.mention for choice in batch.choices]))
            for span, name in enumerate(("name", "gloss")):
                cosines = mentions @ _directions(pooled([(one, span) for one in definitions])).T
                rows = [
                    (row[[definitions.index(one) for one in choice.definitions]], choice)
                    for row, choice in zip(
                        _COSINE_TO_LOGIT * (cosines - self.nil_cosines[span]), batch.choices, strict=True
                    )
                    if choice.named or name == "gloss"
                ]
                losses[name] = _choice_loss([(row, one.answer, one.nil_weight) for row, one in rows], state)
        if batch.prompts:
            heads = [
                [packed.starts[one] + at for at in batch.readings[one].heads] for one, *_ in batch.prompts
            ]
            scores = margins(bert, state[[at for some in heads for at in some]]).split(list(map(len, heads)))
            losses["prompt"] = _choice_loss(
                [(row[:-1] - row[-1], *rest) for row, (_, *rest) in zip(scores, batch.prompts, strict=True)],
                state,
            )
        typed = (self.mention_types, batch.mention_types), (self.description_types, batch.description_types)
        for head, examples in filter(lambda pair: pair[1], typed):
            spans, kinds = zip(*examples, strict=True)
            wanted = torch.tensor(kinds, device=state.device)
            loss = functional.cross_entropy(head(pooled(spans)), wanted, label_smoothing=_SMOOTHING)
            losses["types"] = losses.get("types", 0) + loss
        if batch.tags:
            tokens, tags = by_token(batch.tags)
            losses["tags"] = functional.cross_entropy(self.tags(tokens), torch.from_numpy(tags).to(state))
        if batch.states:
            tokens, states = by_token(batch.states)
            losses["states"] = functional.mse_loss(self.states(tokens), self._standardised(states))
        return losses

    @torch.no_grad()
    def start_heads(self, bert: Any, batches: Sequence[Batch]) -> None:
        """Fit the two heads that read every token by least squares, which spares hundreds of steps."""
        inputs, targets = [], []
        for batch in batches:
            if taught := list(batch.states):
                packed = pack([batch.readings[one] for one in taught], str(self.nil_cosines.device))
                state = encode(bert, packed)
                for start, one in zip(packed.starts, taught, strict=True):
                    inputs.append(state[start + 1 : start + 1 + len(batch.states[one])])
                    tags = torch.from_numpy(batch.tags[one]).to(state)
                    targets.append(torch.cat([8 * tags, self._standardised(batch.states[one])], 1))
        solution = ridge(torch.cat(inputs), torch.cat(targets), penalty=0.01)
        for head, part in zip((self.tags, self.states), solution.tensor_split([TAGS], 1), strict=True):
            head.weight.copy_(part[:-1].T)
            head.bias.copy_(part[-1])

    def _standardised(self, states: Any) -> Tensor:
        return torch.from_numpy((states - self._teacher_mean) / self._teacher_deviation).to(self.nil_cosines)


def ridge(inputs: Tensor, targets: Tensor, penalty: float) -> Tensor:
    """Least-squares weights, and last the bias. `penalty` is a share of the inputs' variance."""
    centred = inputs - inputs.mean(0)
    gram = (centred.T @ centred).double()
    gram += penalty * gram.diag().mean() * torch.eye(len(gram), device=gram.device)
    weights: Tensor = torch.linalg.solve(gram, (centred.T @ targets).double()).float()
    return torch.cat([weights, (targets.mean(0) - inputs.mean(0) @ weights)[None]])


def _directions(vectors: Tensor) -> Tensor:
    """Centred and of length 1, as the linker compares them."""
    return functional.normalize(vectors - vectors.mean(0), dim=1)


def _choice_loss(rows: Sequence[Any], like: Tensor) -> Tensor:
    """Each row is (its options' logits over NIL's, the right one or None, NIL's weight).

    The right option should beat the others and NIL. With it gone, NIL should beat the others.
    """
    total = like.new_zeros(())
    for logits, answer, nil_weight in rows:
        with_nil = torch.cat([logits, logits.new_zeros(1)])
        log_shares = with_nil.log_softmax(0)
        total = total - (1 - _SMOOTHING) * log_shares[-1 if answer is None else answer]
        total = total - _SMOOTHING * log_shares.mean()
        if answer is not None:
            total = total + nil_weight * torch.cat([with_nil[:answer], with_nil[answer + 1 :]]).logsumexp(0)
    return total / max(1, len(rows))
