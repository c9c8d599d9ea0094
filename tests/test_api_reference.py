"""docs/api.md is what the docstrings say, and they leave no argument out."""

import re
import runpy
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import nsp_el

ROOT = Path(__file__).parent.parent
script = SimpleNamespace(**runpy.run_path(str(ROOT / "scripts" / "make_api_reference.py")))


def test_the_page_is_current():
    assert script.PAGE.read_text("utf-8") == script.reference(), "run scripts/make_api_reference.py"


def test_every_public_argument_is_documented():
    entries, missing = dict(script.entries()), []
    for name, thing in entries.items():
        words = script.words(thing)
        words += script.words(entries["Task"]) if "`Task`" in words else ""
        if not script.has_internal_fields(thing):
            named = {*re.findall(r"`(\w+)`", words), *re.findall(r"^    \**(\w+): ", words, re.MULTILINE)}
            missing += [(name, one.name) for one in script.parameters(thing) if one.name not in named]
        missing += [] if words else [(name, "no docstring")]
    assert missing == []


def test_what_is_internal_is_left_out():
    page = script.reference()
    assert nsp_el.Scorer.margins.__doc__.startswith("Internal")
    assert "`.predict(" in page
    assert "`.margins(" not in page


def test_dir_shows_the_exports():
    assert {"Detector", "InputError", "LabelledText", "Retriever", "import_file"} <= set(dir(nsp_el))


def test_a_name_means_one_class():
    code = "\n".join(file.read_text("utf-8") for file in ROOT.glob("nsp_el/**/*.py"))
    counts = Counter(re.findall(r"^class ([A-Z]\w*)", code, re.MULTILINE))
    assert [name for name, count in counts.items() if count > 1] == []
