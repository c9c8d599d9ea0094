"""The paper's linking recipe on stock transformers, for the presets to be timed against.

python benchmarks/yardstick.py KB TEXTS

Both files are in DuEL's format. It prints as JSON the seconds after loading, the mentions, the pairs,
the tokens that the model read (padding included) and, where the texts have labels, the accuracy in percent.
"""

import argparse
import json
import time
from itertools import islice
from pathlib import Path

import torch
from transformers import BertForNextSentencePrediction, BertTokenizer

from nsp_el.defaults import BASE_MODEL
from nsp_el.duel_types import DUEL_TYPES

PAIRS_AT_ONCE, MAX_TOKENS, CHARACTERS_A_SIDE = 40, 128, 40


def records(path):
    with Path(path).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def index_by_name(entities):
    index = {}
    for entity in entities:
        for name in {name.casefold() for name in [entity["subject"], *entity["alias"]]}:
            index.setdefault(name, []).append(entity)
    return index


def describe(entity):
    said = {fact["predicate"]: fact["object"] for fact in entity["data"]}
    return next((said[key] for key in ("摘要", "义项描述") if said.get(key)), "")


def rivals(text, mention, index):
    """(answer, first segment, second segment) for each of a mention's namesakes, or else for each type."""
    name, start = mention["mention"], int(mention["offset"])
    near = text[max(0, start - CHARACTERS_A_SIDE) : start + len(name) + CHARACTERS_A_SIDE]
    if name.casefold() in index:
        meanings = [(one["subject_id"], describe(one).replace(name, "")) for one in index[name.casefold()]]
    else:
        meanings = [(f"NIL_{kind}", f"一类{word}") for kind, word in DUEL_TYPES.items()]
    return [(answer, f"{near}上文中{name}是指", f"这个词是指{meaning}") for answer, meaning in meanings]


@torch.inference_mode()
def read(pairs, tokenizer, model):
    """Each pair's margin, and the tokens that it all took. Batches keep the file's order."""
    logits, tokens, waiting = [], 0, iter(pairs)
    while some := list(islice(waiting, PAIRS_AT_ONCE)):
        inputs = tokenizer(some, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
        follows, random = model(**inputs.to(model.device)).logits.T
        logits += (follows - random).tolist()
        tokens += inputs["input_ids"].numel()
    return logits, tokens


def measure(kb, texts, model=None, device="cpu"):
    tokenizer = BertTokenizer.from_pretrained(model or BASE_MODEL, do_lower_case=True)
    bert = BertForNextSentencePrediction.from_pretrained(model or BASE_MODEL).to(device).eval()
    index = index_by_name(records(kb))
    mentions = [(one["text"], mention) for one in records(texts) for mention in one["mention_data"]]

    started = time.perf_counter()
    questions = [rivals(text, mention, index) for text, mention in mentions]
    logits, tokens = read([rival[1:] for question in questions for rival in question], tokenizer, bert)
    remaining = iter(logits)
    answers = [max(question, key=lambda _: next(remaining))[0] for question in questions]
    seconds = round(time.perf_counter() - started, 2)

    result = {"seconds": seconds, "mentions": len(mentions), "pairs": len(logits), "tokens": tokens}
    if all("kb_id" in mention for _, mention in mentions):
        right = sum(
            answer in mention["kb_id"].split("|") or answer.startswith(f"{mention['kb_id']}_")
            for answer, (_, mention) in zip(answers, mentions, strict=True)
        )
        result["accuracy"] = round(100 * right / len(mentions), 1)
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kb")
    parser.add_argument("texts")
    parser.add_argument("--model")
    parser.add_argument("--device", default="cpu")
    print(json.dumps(measure(**vars(parser.parse_args()))))


if __name__ == "__main__":
    main()
