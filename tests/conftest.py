import os
import shlex
import shutil
import string
from pathlib import Path

import pytest
from click.testing import CliRunner

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NSP_EL_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared_data():
    """The public evaluation sets, which are not part of the project."""
    folder = Path(os.environ.get("NSP_EL_DATA") or ROOT.parent / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("set NSP_EL_DATA to the folder of evaluation data")
    return folder


@pytest.fixture(scope="session")
def make_tiny_bert(tmp_path_factory):
    """Save a two-layer BERT. A few steps on the probe sentences get it past the next-sentence check."""

    def make(*, steps=60, seed=0):
        import torch
        from transformers import BertConfig, BertForPreTraining

        from nsp_el.scoring.probes import probe_readings
        from nsp_el.scoring.tokenizer import Tokenizer
        from nsp_el.scoring.torch_runtime import collate, hidden_states, margins

        letters = string.ascii_lowercase + string.digits
        tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
        tokens += [*string.punctuation, *"，。、？！：；《》「」（）·", *map(chr, range(0x4E00, 0x9FA6))]
        torch.manual_seed(seed)
        config = BertConfig(
            vocab_size=len(tokens),
            hidden_size=32,
            num_hidden_layers=2,
            num_attention_heads=2,
            intermediate_size=64,
            initializer_range=0.15,
        )
        bert = BertForPreTraining(config).eval()
        batch = collate(probe_readings(Tokenizer({t: i for i, t in enumerate(tokens)})), torch.device("cpu"))
        follows = torch.tensor([1.0, 0.0]).repeat_interleave(batch.shape[1] // 2)
        optimiser = torch.optim.Adam(bert.bert.encoder.parameters(), lr=5e-3)
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # threads only get in each other's way at this size
        for _ in range(steps):
            scores = margins(bert, hidden_states(bert, batch, 2)[-1][:, 0])
            optimiser.zero_grad()
            torch.nn.functional.binary_cross_entropy_with_logits(scores, follows).backward()
            optimiser.step()
        torch.set_num_threads(threads)
        folder = tmp_path_factory.mktemp("tiny-bert")
        bert.save_pretrained(folder)
        (folder / "vocab.txt").write_text("\n".join(tokens) + "\n", "utf-8")
        return folder

    return make


@pytest.fixture(scope="session")
def tiny_model(make_tiny_bert):
    return make_tiny_bert()


@pytest.fixture(scope="session")
def tiny_scorer(tiny_model):
    from nsp_el import Scorer

    return Scorer(tiny_model, device="cpu")


@pytest.fixture
def in_suppliers_folder(tmp_path, monkeypatch, tiny_model):
    """Runs a command line in a copy of docs/names, which has suppliers.db, and gives what it printed."""
    from nsp_el.cli.main import main

    monkeypatch.chdir(shutil.copytree(ROOT / "docs" / "names", tmp_path / "names"))

    def run(line, status=0):
        model = [] if line.startswith(("kb", "report")) else ["--model", str(tiny_model), "--device", "cpu"]
        result = CliRunner().invoke(main, [*shlex.split(line), *model], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stdout + result.stderr

    run("kb import suppliers.csv --column facts=城市 --kb suppliers.db")
    return run
