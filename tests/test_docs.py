"""The manual is true: its links lead somewhere, what it names exists, and its examples run."""

import csv
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import httpx
import pytest

from nsp_el.cli.main import main
from nsp_el.ranking.table import SIGNALS

ROOT = Path(__file__).parent.parent
PAGES = {page: page.read_text("utf-8") for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
MANUAL = "\n".join(PAGES.values())
READMES = [*ROOT.glob("*/README.md"), *ROOT.glob("data/*/README.md"), ROOT / "CHANGELOG.md"]


def commands(group, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


FLAGS = {
    name: {"--help", *(flag for option in command.params for flag in (*option.opts, *option.secondary_opts))}
    for name, command in commands(main)
}


def test_every_command_is_in_the_manual():
    assert [name for name in FLAGS if f"nsp-el {name}" not in MANUAL] == []


def test_each_command_line_has_a_real_command_and_its_own_flags():
    blocks = "".join(re.findall(r"```(?:ba)?sh\n(.*?)```", MANUAL, re.DOTALL))
    lines = re.findall(r"^nsp-el ([^#\n]+)", blocks, re.MULTILINE) + re.findall(r"`nsp-el ([^`]+)`", MANUAL)
    wrong = []
    for line in lines:
        name = next((name for name in FLAGS if f"{line} ".startswith(f"{name} ")), None)
        if name is None or not set(re.findall(r"--[a-z-]+", line)) <= FLAGS[name]:
            wrong.append(line)
    assert len(lines) > 40
    assert wrong == []


def test_each_flag_and_script_that_is_named_exists():
    scripts = set(re.findall(r"\b(?:benchmarks|scripts|nsp_el|training)/[\w/]+\.py", MANUAL))
    assert [script for script in scripts if not (ROOT / script).exists()] == []
    code = "\n".join((ROOT / script).read_text("utf-8") for script in scripts)
    known = {*re.findall(r"--[a-z-]+", code), *(flag for flags in FLAGS.values() for flag in flags)}
    assert set(re.findall(r"(?<=`)--[a-z-]+", MANUAL)) - known == set()


def test_each_python_name_that_is_shown_exists():
    imports = re.findall(r"^from (nsp_el\S*) import (.+)", MANUAL, re.MULTILINE)
    names = [f"{module}.{name}" for module, listed in imports for name in listed.split(", ")]
    for name in [*names, *re.findall(r"[`(](nsp_el\.\w+\.[\w.]+)", MANUAL)]:
        assert pkgutil.resolve_name(name)


def test_links_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in (*PAGES, *READMES):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, file, anchor))
    assert broken == []


def test_the_map_names_every_package():
    packages = {path.parent.name for path in ROOT.glob("nsp_el/*/__init__.py")}
    assert set(re.findall(r"`(\w+)/`", PAGES[ROOT / "docs" / "how-it-works.md"])) == packages


def test_the_method_names_every_signal():
    page = PAGES[ROOT / "docs" / "how-it-works.md"]
    assert [signal.name for signal in SIGNALS if f"`{signal.name}`" not in page] == []


def test_help_imports_nothing_heavy():
    code = "import sys, nsp_el.cli.main as cli; cli.main(['-h'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], check=True, capture_output=True, text=True
    ).stdout.split()
    assert not {"torch", "transformers", "numpy", "jieba", "onnxruntime", "fastapi"} & set(loaded)


@pytest.mark.real_model
def test_the_tutorial_runs(tmp_path):
    folder = shutil.copytree(ROOT / "docs" / "tutorial", tmp_path / "companies")
    blocks = re.findall(r"```bash\n(.*?)```", PAGES[ROOT / "docs" / "tutorial.md"], re.DOTALL)
    for line in "".join(blocks).splitlines():
        command = [sys.executable, "-m", "nsp_el", *shlex.split(line)[1:]]
        if "serve" not in command:
            subprocess.run(command, cwd=folder, check=True)
            continue
        with subprocess.Popen(
            [*command, "--port", "0"], cwd=folder, stderr=subprocess.PIPE, text=True
        ) as server:
            try:
                url = next(
                    found[0] for said in server.stderr if (found := re.search(r"http://[\d.:]+", said))
                )
                assert "Download corrections" in httpx.get(url, trust_env=False, timeout=30).text
            finally:
                server.terminate()
    with (folder / "linked-again.csv").open(encoding="utf-8-sig") as file:
        answers = [row["entity_id"] for row in csv.DictReader(file)]
    assert answers[:6] == ["001", "NIL", "003", "NIL", "005", "NIL"]
    assert "007" in answers[-1]
    with (folder / "missing.csv").open(encoding="utf-8-sig") as file:
        assert ("良品铺子股份有限公司", "良品铺子") in [
            (row["name"], row["aliases"]) for row in csv.DictReader(file)
        ]
    assert "良品铺子" in (folder / "report.html").read_text("utf-8")
