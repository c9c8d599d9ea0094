import json
import subprocess
import sys

import psutil
import pyarrow as pa
import pytest

from nsp_el import Document, KnowledgeBase, Linker
from nsp_el.errors import InputError
from nsp_el.files.documents import read_documents
from nsp_el.files.outputs import OutputFile
from nsp_el.files.writing import write_records
from nsp_el.integrations.ray import LinkActor

TEXTS = ["👨‍👩‍👧𠮷李娜夺得法网冠军", "", "我买了苹果和《无此书名》"]


def up_to_rounding(value):
    return json.loads(json.dumps(value), parse_float=lambda digits: pytest.approx(float(digits), abs=1e-4))


def workers_of(command):
    found = []
    for child in psutil.Process(command.pid).children(recursive=True):
        try:
            if "ray::MapWorker" in " ".join(child.cmdline()):
                found.append(child)
        except psutil.NoSuchProcess:
            continue
    return found


def test_the_actor_keeps_columns_and_gives_every_batch_one_schema(tiny_scorer):
    actor = LinkActor(column="body", prompts=True, scorer=tiny_scorer)
    linker = Linker(KnowledgeBase.starter(), scorer=tiny_scorer)
    spans = [None, None, [{"start": 3, "end": 5}]]
    table = actor(pa.table({"body": TEXTS, "n": [1, 2, 3], "mentions": spans}))
    results = linker.link_many([*TEXTS[:2], Document(TEXTS[2], ((3, 5),))])
    assert table["mentions"].to_pylist() == up_to_rounding(
        [r.to_dict(prompts=True)["mentions"] for r in results]
    )
    assert table["n"].to_pylist() == [1, 2, 3]
    assert actor({"body": ["", None], "n": [4, 5]}).schema == table.schema
    with pytest.raises(InputError, match="only: text"):
        actor({"text": TEXTS})


def test_the_command_equals_one_process_although_its_workers_are_killed(tiny_model, tmp_path):
    source = tmp_path / "in.jsonl"
    records = [{"text": f"{TEXTS[n % 3]}{n % 50 or ''}", "id": [n, str(n)][n % 2]} for n in range(450)]
    write_records(
        OutputFile(source, overwrite=True),
        [{"text": "苹果和北京", "mentions": [{"start": 3, "end": 5}]}, *records],
    )
    linker = Linker(KnowledgeBase.starter(), model=tiny_model, device="cpu")
    expected = [result.to_dict() for result in linker.link_many(read_documents(source))]
    arguments = ["ray", "-i", source, "--model", tiny_model, "--device", "cpu", "--batch-size", "4"]
    with subprocess.Popen([sys.executable, "-m", "nsp_el", *arguments], stdout=subprocess.PIPE) as command:
        lines = [command.stdout.readline()]
        started = psutil.Process(command.pid).children(recursive=True)
        killed = workers_of(command)
        sockets = [s for process in killed for s in process.net_connections("tcp")]
        for worker in killed:
            worker.kill()
        restarted = []
        for number, line in enumerate(command.stdout):
            lines.append(line)
            if number % 20 == 0 and not restarted:
                restarted = [worker for worker in workers_of(command) if worker not in killed]
    assert command.returncode == 0
    assert killed and restarted
    assert [json.loads(line) for line in lines] == up_to_rounding(expected)
    assert {s.laddr.ip.removeprefix("::ffff:") for s in sockets} == {"127.0.0.1"}
    _, left = psutil.wait_procs(started, timeout=10)
    assert [process for process in left if process.status() != psutil.STATUS_ZOMBIE] == []
