"""Link a file in this process, and print its figures as JSON. It runs under 0.2.0 too.

    timed_run.py KB FILE PRESET [MODEL]

Loading is left out of the time. `FILE` has a JSON record a line, with spans in DuEL's form or none.
The preset "spacy" only finds names, with zh_core_web_sm.
"""

import json
import re
import resource
import sys
import time
from pathlib import Path

from nsp_el import Document, KnowledgeBase, Linker


def document(record):
    given = record.get("mention_data")
    spans = given and tuple((int(one["offset"]), int(one["offset"]) + len(one["mention"])) for one in given)
    return Document(record["text"], spans)


def peak_megabytes():
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 20
    # Linux's ru_maxrss starts from the parent's.
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) >> 10


kb, file, preset, *model = sys.argv[1:]
with Path(file).open(encoding="utf-8") as lines:
    records = [json.loads(line) for line in lines]
if preset == "spacy":
    import zh_core_web_sm

    nlp = zh_core_web_sm.load(enable=["ner"])
    nlp("李娜在北京")
    started = time.perf_counter()
    list(nlp.pipe(record["text"] for record in records))
    print(json.dumps({"seconds": time.perf_counter() - started, "tokens": 0, "megabytes": peak_megabytes()}))
    sys.exit()
linker = Linker(KnowledgeBase(kb), preset=preset, device="cpu", model=next(iter(model), None))
linker.link("李娜在北京")
before, started = linker.scorer.tokens_read, time.perf_counter()
mentions = [mention for result in linker.link_many(map(document, records)) for mention in result.mentions]
figures = {
    "seconds": time.perf_counter() - started,
    "tokens": linker.scorer.tokens_read - before,
    "megabytes": peak_megabytes(),
    "first": [mention.candidates[0].entity_id if mention.candidates else None for mention in mentions],
}
print(json.dumps(figures))
