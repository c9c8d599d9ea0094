"""The evaluation sets, and what the benchmarks share."""

import argparse
import tempfile
from pathlib import Path

import nsp_el
from nsp_el import KnowledgeBase, Scorer, import_file
from nsp_el.cache import digest
from nsp_el.defaults import BASE_MODEL, READER
from nsp_el.scoring.checkpoint import find_checkpoint

LINKING = ("short-text", "questions", "senses", "short-text-nil", "companies")


def parser(description):
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="the folder of evaluation data")
    arguments.add_argument("--work", type=Path, help="keep KBs, profiles and scores here, and reuse them")
    arguments.add_argument("--model")
    arguments.add_argument("--device", default="cpu")
    return arguments


def work_folder(args):
    """Scores and profiles hold for one model, device and state of the code, so each has its own folder."""
    if not args.work:
        return Path(tempfile.mkdtemp(prefix="nsp-el-"))
    code = Path(nsp_el.__file__).parent, Path(__file__).parent
    files = sorted(
        file for top in code for file in top.rglob("*.*") if file.is_file() and file.suffix != ".pyc"
    )
    model = find_checkpoint(args.model or READER).fingerprint
    folder = args.work / digest(model, args.device, str(args.data.resolve()), *map(Path.read_bytes, files))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def linking_scorer(args, preset="default"):
    """--model, or else the model that a linker with this preset runs."""
    model = args.model or (BASE_MODEL if preset == "paper" else READER)
    return Scorer.for_preset(preset, model, device=args.device)


def folder_of(data, name):
    return (
        data / "linking" / name
        if name in (*LINKING, "finance", "senses-suda", "taiwan", "terms")
        else data / name
    )


def source_of(data, name):
    files = ("kb.json", "kb.jsonl", "kb.csv", "names.txt", "divisions.csv")
    return next(filter(Path.exists, (folder_of(data, name) / file for file in files)), None)


def open_kb(data, work, name):
    """The set's KB, imported on first use. The typing set has none, and gets an empty one."""
    path = work / f"{name}.db"
    if not path.exists() and (source := source_of(data, name)):
        import_file(source, path)
    return KnowledgeBase(path, create=True)


def percent(measure):
    return f"{100 * measure.value:.1f} ({100 * measure.low:.0f}-{100 * measure.high:.0f})"


def print_markdown(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
