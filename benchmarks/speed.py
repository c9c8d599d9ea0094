"""Time the presets beside 0.2.0, spaCy and stock transformers, and check latency and scaling.

Run it on an idle machine, in a clone that has 0.2.0's commit. spaCy is timed if zh_core_web_sm is installed.
Each run is a new process.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path

from sets import folder_of, open_kb, parser, print_markdown, source_of, work_folder

from nsp_el import Linker
from nsp_el.cache import cache_dir
from nsp_el.files.documents import read_documents

HERE = Path(__file__).parent
RELEASE = "5dceed8"
GIVEN = {"speed": "texts.json", "short-text": "dev.json"}
ROUNDS = 3
SENTENCE = "李娜夺得法网冠军"


class Runner:
    """Runs this code or the release's, with the built model but a store of vectors of its own."""

    def __init__(self, args, work):
        self.args, self.work, self.cache = args, work, work / "cache"
        self.cache.mkdir(exist_ok=True)
        for entry in cache_dir().iterdir():
            if not (entry.name.startswith("vectors.db") or (self.cache / entry.name).exists()):
                (self.cache / entry.name).symlink_to(entry)
        if not (work / "release").exists():
            archive = subprocess.run(
                ["git", "archive", "--prefix=release/", RELEASE],
                cwd=HERE.parent,
                check=True,
                capture_output=True,
            )
            subprocess.run(["tar", "-x"], input=archive.stdout, cwd=work, check=True)

    def python(self, *arguments, release=False, cache=None):
        code = self.work / "release" if release else HERE.parent
        variables = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join([str(code), *filter(None, [os.environ.get("PYTHONPATH")])]),
            "PYTHONSAFEPATH": "1",
            "NSP_EL_CACHE": str(cache or self.cache),
        }
        return subprocess.run(
            [sys.executable, *arguments], env=variables, check=True, stdout=subprocess.PIPE
        ).stdout

    def empty_store(self):
        for file in self.cache.glob("vectors.db*"):
            file.unlink()

    def run(self, name, file, preset, *, release=False):
        kb = self.work / f"{name}-release.db" if release else open_kb(self.args.data, self.work, name).path
        if not kb.exists():
            self.python(
                "-m", "nsp_el", "kb", "import", source_of(self.args.data, name), "--kb", kb, release=True
            )
        model = [self.args.model] if self.args.model else []
        return json.loads(self.python(HERE / "timed_run.py", kb, file, preset, *model, release=release))

    def write(self, name, texts):
        (self.work / name).write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        return self.work / name

    def articles(self):
        return [document.text for document in read_documents(self.args.data / "articles" / "texts.jsonl")]


def articles(runner):
    """Half of the articles. The runs take turns, and each one's quickest counts."""
    texts = runner.articles()
    second = runner.write("second.jsonl", texts[len(texts) // 2 :])
    runner.run("articles", runner.write("one.jsonl", [SENTENCE]), "default")  # builds what is built once
    runner.run("articles", runner.work / "one.jsonl", "default", release=True)
    runs = {}

    def keep(label, run):
        runs[label] = min(run, runs.get(label, run), key=lambda one: one["seconds"])

    for _ in range(ROUNDS):
        runner.empty_store()
        keep("the release's default", runner.run("articles", second, "default", release=True))
        if find_spec("zh_core_web_sm"):
            keep("spaCy's NER", json.loads(runner.python(HERE / "timed_run.py", "", second, "spacy")))
        for preset in ("default", "fast"):
            runner.empty_store()
            keep(f"{preset}, empty store", runner.run("articles", second, preset))
            keep(f"{preset}, full store", runner.run("articles", second, preset))
    base, characters = runs["the release's default"]["seconds"], sum(map(len, texts[len(texts) // 2 :]))
    rows = [
        [
            label,
            f"{run['seconds']:.2f}",
            f"{base / run['seconds']:.1f}x",
            f"{run['tokens'] / characters:.2f}",
            run["megabytes"],
        ]
        for label, run in runs.items()
    ]
    print_markdown([f"{characters:,} characters", "seconds", "speed", "tokens a character", "peak MB"], rows)


def given(runner):
    """Sentences whose mentions are given, from an empty store."""
    rows = []
    for name, file in GIVEN.items():
        texts, cells = folder_of(runner.args.data, name) / file, []
        for preset, release in (("default", True), ("default", False), ("fast", False)):
            runner.empty_store()
            cells.append(f"{runner.run(name, texts, preset, release=release)['seconds']:.1f}")
        rows.append([name, *cells])
    print_markdown(["seconds", "release's default", "default", "fast"], rows)


def stock(runner):
    """The same sentences, by the paper's recipe on stock transformers."""
    data, model, rows = runner.args.data, ["--model", runner.args.model] if runner.args.model else [], []
    for name, file in GIVEN.items():
        figures = runner.python(
            HERE / "yardstick.py", source_of(data, name), folder_of(data, name) / file, *model
        )
        rows.append([name, f"{json.loads(figures)['seconds']:.1f}"])
    print_markdown(["seconds", "stock transformers"], rows)


def latency(runner):
    rows, cache = [], runner.work / "empty-cache"
    shutil.rmtree(cache, ignore_errors=True)
    for label in ("`nsp-el link` with an empty cache", "the same again"):
        started = time.perf_counter()
        runner.python("-m", "nsp_el", "link", SENTENCE, cache=cache)
        rows.append([label, f"{time.perf_counter() - started:.1f} s"])
    args, times = runner.args, []
    texts = [document.text for document in read_documents(folder_of(args.data, "short-text") / "dev.json")]
    linker = Linker(open_kb(args.data, runner.work, "short-text"), model=args.model, device=args.device)
    for text in [text for text in texts if len(text) <= 30][:100]:
        started = time.perf_counter()
        linker.link(text)
        times.append(1000 * (time.perf_counter() - started))
    deciles = statistics.quantiles(times, n=10)
    rows.append(
        ["a loaded linker, one short sentence", f"median {deciles[4]:.0f} ms, p90 {deciles[8]:.0f} ms"]
    )
    print_markdown(["measure", "result"], rows)


def scaling(runner):
    """The same articles over again, as one text, with their descriptions stored already."""
    whole, rows = "\n".join(runner.articles()), []
    runner.run("articles", runner.write("long.jsonl", [whole]), "default")
    for length in (20_000, 200_000):
        run = runner.run(
            "articles", runner.write("long.jsonl", ["".join(islice(cycle(whole), length))]), "default"
        )
        rows.append([f"{length:,}", f"{run['seconds']:.1f}", run["megabytes"]])
    print_markdown(["characters in one text", "seconds", "peak MB"], rows)


def main():
    arguments, parts = (
        parser(__doc__),
        {part.__name__: part for part in (articles, given, stock, latency, scaling)},
    )
    arguments.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    args = arguments.parse_args()
    runner = Runner(args, work_folder(args).absolute())
    for name in args.parts:
        parts[name](runner)


if __name__ == "__main__":
    main()
