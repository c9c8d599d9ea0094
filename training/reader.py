"""Train the reader's encoder. A run that was stopped goes on where it left off.

python -m training.reader CORPUS WORK
"""

import argparse
import random
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from nsp_el.defaults import BASE_MODEL
from nsp_el.files.outputs import replacing
from nsp_el.scoring.checkpoint import Checkpoint, find_checkpoint
from nsp_el.scoring.devices import resolve_device
from nsp_el.scoring.tokenizer import Tokenizer
from nsp_el.scoring.torch_runtime import load_bert, own_weights
from training.batch import pack
from training.corpus import Corpus
from training.exercises import Exercises
from training.objective import LOSS_WEIGHTS, Objective
from training.pruning import narrow
from training.teacher import taught_passages

LAYERS, FEED_FORWARD, POSITIONS = 6, 1536, 256
_FROZEN_LAYERS = 2  # they change little, and leaving them saves a quarter of the time
_BATCH_TOKENS, _PRUNING_BATCHES, _WARM_UP_STEPS, _SAVE_STEPS = 2200, 22, 30, 40
_LAYER_RATES, _HEAD_RATE = (7e-5, 9e-5, 1.2e-4, 1.5e-4), 1e-3


def shortened(checkpoint: Checkpoint, corpus: Corpus) -> tuple[Any, list[str]]:
    """The model's lowest layers, with only the word pieces that modern text uses."""
    bert, tokenizer, chance = load_bert(checkpoint), Tokenizer(checkpoint.vocabulary), random.Random(0)
    tokens = list(checkpoint.vocabulary)
    if len(bert.bert.encoder.layer) > LAYERS:
        met = {id for _ in range(40_000) for id in tokenizer.encode(corpus.passage(chance, 126))}
        tokens = [
            token
            for token, id in checkpoint.vocabulary.items()
            if id in met or len(token) == 1 or token.isupper() or (len(token) == 3 and token.isascii())
        ]
        tables = bert.bert.embeddings
        words = tables.word_embeddings.weight[[checkpoint.vocabulary[token] for token in tokens]]
        tables.word_embeddings = torch.nn.Embedding.from_pretrained(words)
        tables.position_embeddings = torch.nn.Embedding.from_pretrained(
            tables.position_embeddings.weight[:POSITIONS]
        )
        del bert.bert.encoder.layer[LAYERS:]
    bert.config.update(
        {"num_hidden_layers": LAYERS, "vocab_size": len(tokens), "max_position_embeddings": POSITIONS}
    )
    return bert, tokens


def save(bert: Any, tokens: list[str], folder: Path) -> None:
    """Without the masked-LM head, which tuning has left behind."""
    bert.config.update({"nsp_el_tuned": True})
    bert.has_masked_lm = False
    bert.save_pretrained(folder, state_dict=own_weights(bert))
    (folder / "vocab.txt").write_text("\n".join(tokens) + "\n", "utf-8")


def tune(bert: Any, objective: Objective, exercises_from: Any, steps: int, saved: Path) -> None:
    """The rate rises, holds for the first third of the steps, and then falls to nothing."""
    layers = bert.bert.encoder.layer[_FROZEN_LAYERS:]
    groups = [
        *zip(layers, _LAYER_RATES, strict=True),
        (bert.bert.pooler, _LAYER_RATES[-1]),
        (bert.cls.seq_relationship, _HEAD_RATE),
        (objective, _HEAD_RATE),
    ]
    bert.requires_grad_(False)
    trained = torch.nn.ModuleList(module for module, _ in groups).requires_grad_()
    optimiser = torch.optim.AdamW(
        [{"params": module.parameters()} for module, _ in groups], betas=(0.9, 0.98), fused=True
    )
    done = 0
    if saved.exists():
        state = torch.load(saved)
        trained.load_state_dict(state["weights"])
        optimiser.load_state_dict(state["optimiser"])
        done = state["step"]
    exercises = exercises_from(done + 1)
    if not done:
        objective.start_heads(bert, [exercises.draw(_BATCH_TOKENS) for _ in range(50)])
    recent, started = defaultdict(list), time.monotonic()
    device = next(bert.parameters()).device.type
    for step in range(done + 1, steps + 1):
        for group, (_, rate) in zip(optimiser.param_groups, groups, strict=True):
            group["lr"] = rate * min(step / _WARM_UP_STEPS, 1, 1.5 * (1 - (step - 1) / steps))
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            losses = objective(bert, exercises.draw(_BATCH_TOKENS))
        torch.stack([LOSS_WEIGHTS[name] * loss for name, loss in losses.items()]).sum().backward()
        torch.nn.utils.clip_grad_norm_(trained.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        for name, loss in losses.items():
            recent[name].append(loss.item())
        if step % _SAVE_STEPS == 0 or step == steps:
            with replacing(saved) as file:
                state = {"weights": trained.state_dict(), "optimiser": optimiser.state_dict(), "step": step}
                torch.save(state, file)
            means = " ".join(f"{name} {np.mean(values):.3f}" for name, values in sorted(recent.items()))
            print(f"step {step} of {steps}, {time.monotonic() - started:.0f} s: {means}", flush=True)
            recent.clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder of the packed corpus")
    parser.add_argument("work", type=Path, help="for checkpoints, and for the result, WORK/encoder")
    parser.add_argument("--start", default=BASE_MODEL, help="the model to go on from")
    parser.add_argument("--steps", type=int, default=6000, help=f"of {_BATCH_TOKENS} tokens each")
    parser.add_argument("--device", default="auto")
    args = parser.parse_args()
    corpus, device = Corpus(args.corpus), resolve_device(args.device)
    taught, narrowed = taught_passages(corpus, args.work), args.work / "narrowed"
    if not (narrowed / "vocab.txt").exists():
        bert, tokens = shortened(find_checkpoint(args.start), corpus)
        if bert.config.intermediate_size > FEED_FORWARD:
            samples = Exercises(corpus, taught, Tokenizer({one: id for id, one in enumerate(tokens)}), seed=0)
            batches = [pack(samples.draw(_BATCH_TOKENS).readings, device) for _ in range(_PRUNING_BATCHES)]
            narrow(bert.to(device), batches, FEED_FORWARD)
        save(bert, tokens, narrowed)
    start = find_checkpoint(narrowed)
    bert, tokenizer = load_bert(start).to(device), Tokenizer(start.vocabulary)
    objective = Objective(bert.config.hidden_size, np.concatenate([states for *_, states in taught[:500]]))
    tune(
        bert,
        objective.to(device),
        lambda seed: Exercises(corpus, taught, tokenizer, seed),
        args.steps,
        args.work / "checkpoint.pt",
    )
    save(bert, list(start.vocabulary), args.work / "encoder")


if __name__ == "__main__":
    main()
