"""What bert-base-chinese and its head for names make of plain passages, for the reader to follow."""

import pickle
import random
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from nsp_el.defaults import BASE_MODEL
from nsp_el.detection.head import own_head
from nsp_el.files.outputs import replacing
from nsp_el.scoring.passages import read_passages
from nsp_el.scoring.scorer import Scorer
from training.corpus import Corpus

_PARTS, _PASSAGES = 14, 500  # about 460,000 tokens, and 700 MB


def taught_passages(corpus: Corpus, work: Path) -> list[tuple[str, Any, Any]]:
    """Each passage with its tokens' tag probabilities and vectors. They are kept in `work`."""
    files = [work / "teacher" / f"{part:03}.pickle" for part in range(_PARTS)]
    if missing := [file for file in files if not file.exists()]:
        missing[0].parent.mkdir(parents=True, exist_ok=True)
        scorer = Scorer(BASE_MODEL, precision="auto")
        head = own_head(scorer)
        assert head
        for file in tqdm(missing, desc="Asking the teacher"):
            chance = random.Random(files.index(file))
            texts = [corpus.passage(chance, chance.choice((60, 126, 126))) for _ in range(_PASSAGES)]
            rows = [
                (one.text, head.probabilities(one).astype(np.float16), one.vectors.astype(np.float16))
                for one in read_passages(scorer, texts, head.layer)
                if len(one.segments) == 1
            ]
            with replacing(file) as output:
                pickle.dump(rows, output)
    return [row for file in files for row in pickle.loads(file.read_bytes())]
