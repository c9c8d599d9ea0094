import shutil

import huggingface_hub
import pytest

from nsp_el.defaults import BASE_MODEL
from nsp_el.errors import ModelError
from nsp_el.scoring import checkpoint
from nsp_el.scoring.checkpoint import find_checkpoint

PINNED, LATER = "8f23c25b06e129b6c986331a13d8d025a92cf0ea", "f" * 40


def write_model(folder, weights):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text("{}")
    (folder / "vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\n[MASK]\n")
    (folder / "model.safetensors").write_text(weights)
    return folder


class Hub:
    """Stands in for downloads, into a cache laid out as the hub client's. `served` is weights by revision."""

    def __init__(self, cache):
        self.repository = cache / f"models--{BASE_MODEL.replace('/', '--')}"
        self.served, self.asked = {}, []

    def keep(self, revision, weights):
        if revision is None:
            (self.repository / "refs").mkdir(parents=True, exist_ok=True)
            (self.repository / "refs" / "main").write_text(LATER)
        return write_model(self.repository / "snapshots" / (revision or LATER), weights)

    def download(self, name, file, revision):
        self.asked.append(revision)
        return self.keep(revision, self.served[revision]) / file


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub(tmp_path / "hub")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", hub.download)
    fingerprint = find_checkpoint(write_model(tmp_path / "pinned", "pinned")).fingerprint
    monkeypatch.setattr(checkpoint, "BASE_FINGERPRINT", fingerprint)
    return hub


def weights():
    return (find_checkpoint(BASE_MODEL).folder / "model.safetensors").read_text()


@pytest.mark.parametrize(
    ("cached", "served", "asked"),
    [
        pytest.param({}, {PINNED: "pinned", None: "later"}, [PINNED], id="online"),
        pytest.param({None: "later"}, {PINNED: "pinned"}, [PINNED], id="another is cached"),
        pytest.param({PINNED: "pinned", None: "later"}, {}, [], id="offline"),
        pytest.param({None: "pinned"}, {}, [], id="offline, the same files in another commit"),
        pytest.param({}, {None: "pinned"}, [PINNED, None], id="a mirror with only the main branch"),
    ],
)
def test_the_default_model_is_the_pinned_one_and_is_fetched_once(hub, caplog, cached, served, asked):
    for revision, content in cached.items():
        hub.keep(revision, content)
    hub.served = served
    assert [weights(), weights()] == ["pinned", "pinned"]
    assert hub.asked == asked
    assert not caplog.text


def test_another_revision_is_a_last_resort_with_a_warning(hub, caplog):
    hub.keep(None, "later")
    assert weights() == "later"
    assert PINNED in caplog.text


def test_a_failed_download_says_how_to_use_a_mirror(hub):
    with pytest.raises(ModelError, match=r"HF_ENDPOINT.*HF_HUB_DISABLE_XET=1"):
        weights()


@pytest.mark.parametrize(
    ("file", "content"),
    [("config.json", b"{"), ("config.json", b"7"), ("vocab.txt", b""), ("vocab.txt", b"[CLS]\n\xe4")],
)
def test_a_damaged_file_is_named(tmp_path, file, content):
    (write_model(tmp_path, "") / file).write_bytes(content)
    with pytest.raises(ModelError, match=f"{file} is damaged"):
        find_checkpoint(tmp_path)


def test_a_copied_folder_is_the_same_model(tiny_model, tmp_path):
    copy = shutil.copytree(tiny_model, tmp_path / "copy")
    assert find_checkpoint(copy).fingerprint == find_checkpoint(tiny_model).fingerprint


@pytest.mark.real_model
def test_the_default_model_keeps_the_fingerprint_that_profiles_hold():
    assert find_checkpoint(BASE_MODEL).fingerprint == checkpoint.BASE_FINGERPRINT == "19c23c63ab70952d"
