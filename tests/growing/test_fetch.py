"""Every call here names the local server's addresses. None may reach the real services."""

import email.utils
import json
import runpy
import time
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from nsp_el import Entity, KnowledgeBase
from nsp_el.cli.main import main
from nsp_el.errors import InputError, KnowledgeBaseError
from nsp_el.growing import ledger
from nsp_el.growing.fetching import fetch_entities, names_to_fetch
from nsp_el.growing.mediawiki import FetchError
from nsp_el.records.results import LinkedText, Mention

WikimediaServer = runpy.run_path(Path(__file__).parents[2] / "benchmarks/wikimedia_server.py")[
    "WikimediaServer"
]
CONTACT = "me@example.org"
LAG = {"error": {"code": "maxlag", "info": "Waiting for db1: 7 seconds lagged.", "lag": 7}}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("NSP_EL_CONTACT", raising=False)
    with WikimediaServer() as server:
        add = server.add
        add("Q1", "李娜", "网球运动员", title="李娜 (网球运动员)", lead="李娜是中国网球运动员。\n她已退役。")
        add("Q2", "李娜", "歌手", title="李娜 (歌手)", lead="李娜是中国歌手。")
        add("Q3", "李娜", "击剑运动员")
        add("Q4", "李娜娜", "演员")
        add("Q5", "网球", title="网球", lead="网球是一项运动。")
        add("Q6", "李娜", "维基媒体消歧义页", kind=4167410)
        server.add_disambiguation("李娜", ["李娜 (歌手)", "李娜 (网球运动员)", "李娜 (未写的条目)", "网球"])
        add("Q10", "苹果", "水果", title="苹果", lead="苹果是一种水果。", kind=16521)
        add("Q11", "蘋果公司", "科技公司", title="蘋果公司", lead="苹果公司制造手机。", kind=4830453)
        server.add_disambiguation("蘋果 (消歧義)", ["苹果", "蘋果公司"])
        add("Q20", "臺積電", "晶圆厂", title="臺積電", lead="台积电是一家晶圆厂。", language="zh-hant")
        add("Q21", "臺積電", "一首歌", language="zh-hant")
        server.redirects = {"TSMC": "臺積電", "台灣積體電路 (公司)": "臺積電", "南科十八厂": "臺積電#厂区"}
        server.pages["新条目"] = {"extract": "新条目还没有数据项。"}
        yield server
        assert server.faults == []


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that the client waited for, which pass at once."""
    waited = []
    monkeypatch.setattr(time, "sleep", lambda seconds: waited.extend([seconds] * (seconds > 0.01)))
    return waited


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my.db"


@pytest.fixture
def fetch(server, path, pauses):
    def fetch(*names, **options):
        return fetch_entities(names, path, **{"contact": CONTACT, "rate": 1e9, **server.urls, **options})

    return fetch


@pytest.fixture
def command(server, path, pauses):
    def command(*arguments):
        common = ["kb", "fetch", "--kb", path, *server.flags, "--rate", "1e9"]
        return CliRunner().invoke(main, list(map(str, [*common, *arguments])))

    return command


def entities(path):
    with KnowledgeBase(path) as kb:
        return {entity.id: entity for entity in kb}


def ids_of(name, path):
    with KnowledgeBase(path) as kb:
        return sorted(entity.id for entity in kb.lookup(name))


def add_many(server, count):
    for n in range(count):
        server.add(f"Q{1000 + n}", f"公司{n}号", title=f"公司{n}号", lead=f"第{n}家公司。")
    return [f"公司{n}号" for n in range(count)]


def test_namesakes_come_from_the_disambiguation_page_and_the_search(fetch, path):
    assert sorted(fetch("李娜").added) == ["Q1", "Q2", "Q3"]
    player = entities(path)["Q1"]
    assert (player.name, player.description, player.type) == ("李娜", "网球运动员", "Person")
    assert player.summary == "李娜是中国网球运动员。"


def test_a_sense_listed_beside_the_main_article_answers_to_the_name(fetch, path):
    fetch("苹果")
    assert ids_of("苹果", path) == ["Q10", "Q11"]


def test_a_simplified_name_finds_traditional_titles_and_labels(fetch, path):
    fetch("台积电")
    assert ids_of("台积电", path) == ["Q20", "Q21"]


def test_redirects_are_aliases_unless_they_lead_to_a_section(fetch, path):
    result = fetch("TSMC", "南科十八厂")
    assert entities(path)["Q20"].aliases == ("TSMC", "台灣積體電路")
    assert result.not_found == ("南科十八厂",)


def test_articles_without_an_item_and_merged_or_deleted_items(fetch, server, path):
    server.pages["旧名"] = {"extract": "旧名是一个人。", "pageprops": {"wikibase_item": "Q90"}}
    server.pages["已删"] = {"extract": "已删是一个人。", "pageprops": {"wikibase_item": "Q91"}}
    server.merged["Q90"] = "Q4"
    assert sorted(fetch("新条目", "旧名", "李娜娜", "已删").added) == ["Q4", "新条目"]
    assert ids_of("旧名", path) == ["Q4"]
    assert entities(path)["新条目"].summary == "新条目还没有数据项。"


def test_an_item_whose_title_redirects_does_not_take_the_other_articles_lead(fetch, server, path):
    server.add("Q30", "十八厂", title="十八厂")
    del server.pages["十八厂"]
    server.redirects["十八厂"] = "臺積電#厂区"
    fetch("十八厂")
    assert [(one.id, one.summary, one.aliases) for one in entities(path).values()] == [("Q30", "", ())]


def test_an_item_that_is_described_only_in_english_keeps_that(server, fetch, path):
    server.items["Q3"]["descriptions"] = {"en": {"language": "en", "value": "Chinese fencer"}}
    fetch("李娜")
    with KnowledgeBase(path) as kb:
        assert kb.get("Q3").description == "Chinese fencer"


def test_odd_names_stay_one_name_each(fetch, server):
    long = ["长" * 70 + str(n) for n in range(22)]
    result = fetch("李娜|苹果", "C#", "Q1", "《网球》", " 网球\n", "", *long)
    assert (result.asked, result.added) == (26, ("Q5",))


def test_limits_and_continuation_lose_nothing(fetch, server, path):
    names = add_many(server, 60)
    server.redirects |= {f"别名{n}": "公司7号" for n in range(25)}
    server.most_links, server.most_items = 7, 10
    fetch(*names)
    found = entities(path)
    assert [found[f"Q{1000 + n}"].summary for n in range(60)] == [f"第{n}家公司。" for n in range(60)]
    assert len(found["Q1007"].aliases) == 25


def test_namesakes_are_capped_and_the_cap_is_reported(fetch, server):
    for n in range(70):
        server.add(f"Q{1000 + n}", "张勇")
    result = fetch("张勇")
    assert (len(result.added), result.capped) == (50, ("张勇",))
    result = fetch("张勇", max_namesakes=90, refresh=True)
    assert (len(result.added), result.updated, result.capped) == (20, (), ())


def test_namesakes_past_the_first_pages_are_fetched_and_a_cap_is_remembered(fetch, server):
    for n in range(180):
        server.add(f"Q{1000 + n}", "王伟")
    assert fetch("王伟").capped == fetch("王伟").capped == ("王伟",)
    result = fetch("王伟", max_namesakes=180, refresh=True)
    assert (len(result.added), result.capped) == (130, ())


def test_an_exact_alias_counts_when_the_label_only_starts_with_the_name(fetch, server):
    server.add("Q40", "华为技术有限公司", aliases=["华为"])
    server.add("Q41", "华为大学")
    assert fetch("华为").added == ("Q40",)


def test_a_match_in_another_language_is_no_name(fetch, server):
    server.add("Q50", "信件")
    server.items["Q50"]["labels"]["ja"] = {"language": "ja", "value": "手纸"}
    assert fetch("手纸").not_found == ("手纸",)


def test_a_lagging_query_service_does_not_hold_up_reads(fetch, server, pauses):
    server.query_service_lag = 3600
    assert (len(fetch("李娜").added), pauses) == (3, [])


def test_a_search_backends_error_is_tried_again(fetch, server, pauses):
    server.troubles = {1: (200, {}, {"error": {"code": "cirrussearch-backend-error", "info": "Try later."}})}
    assert (len(fetch("李娜").added), pauses) == (3, [5])


@pytest.mark.parametrize(
    ("contact", "gap"),
    [
        ("li@163.com", 60 / 9),
        ("li@126.com", 60 / 9),
        ("li@qq.com", 0.4),
        ("li@163.com https://example.org/li", 0.4),
        ("[[User:Li]]", 0.4),
    ],
)
def test_the_pace_is_what_the_rate_limiter_allows_the_contact(fetch, server, monkeypatch, contact, gap):
    clock = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(time, "sleep", lambda seconds: clock.append(clock.pop() + seconds))
    result = fetch(*add_many(server, 15), contact=contact, rate=None)
    assert clock[0] == pytest.approx(gap * (result.requests - 1), abs=0.1)


def test_it_waits_as_long_as_it_is_told_and_longer_each_time(fetch, server, pauses):
    date = email.utils.formatdate(time.time() + 300, usegmt=True)
    server.troubles = {
        1: (200, {"Retry-After": "5"}, LAG),
        2: (200, {"Retry-After": "5"}, LAG),
        4: (429, {"Retry-After": "37"}, "<html>Too many requests</html>"),
        6: (503, {"Retry-After": date}, ""),
    }
    assert len(fetch("李娜").added) == 3
    assert pauses == [5, 10, 37, pytest.approx(300, abs=60)]


def test_requests_are_paced(fetch, pauses):
    assert fetch("李娜", rate=1).requests == len(pauses) + 1
    assert min(pauses) > 30


@pytest.mark.parametrize(
    ("trouble", "message", "requests"),
    [
        ((200, {"Retry-After": "5"}, LAG), "stays busy .maxlag", 7),
        ((429, {"Retry-After": "3600"}, ""), "a pause of 3,600 s", 1),
        ((403, {}, "no"), "HTTP 403", 1),
        ((301, {"Location": "/elsewhere/api.php?a=1"}, ""), "has moved to /elsewhere/api.php", 1),
        ((200, {}, "<html>Log in</html>"), "did not answer with JSON", 1),
        ((200, {}, {"hello": 1}), "does not answer as", 1),
        (
            (200, {}, {"error": {"code": "readapidenied", "info": "No."}}),
            "refused a request .readapidenied",
            1,
        ),
        ((200, {}, {"query": {}, "continue": {"continue": "||"}}), "again and again", 2),
        ((200, {"Content-Encoding": "gzip"}, "cut short"), "Cannot reach", 3),
    ],
)
def test_a_service_that_fails_gets_a_message(fetch, server, path, trouble, message, requests):
    server.troubles = dict.fromkeys(range(20), trouble)
    with pytest.raises(FetchError, match=message):
        fetch("李娜")
    assert len(server.requests) == requests
    assert not path.exists()


def test_a_stopped_fetch_goes_on_without_asking_twice(fetch, server, path):
    names = add_many(server, 30)
    server.troubles = {32: (403, {}, "")}
    with pytest.raises(FetchError):
        fetch(*names)
    assert len(entities(path)) == 25
    server.requests.clear()
    server.troubles = {}
    result = fetch(*names)
    assert (result.resumed, len(result.added), len(entities(path))) == (25, 5, 30)
    assert "公司0号" not in str(server.requests)
    assert fetch(*names).requests == 0


@pytest.mark.parametrize("fails_at", [False, True])
def test_a_stop_on_either_side_of_the_kbs_commit_loses_nothing(fetch, path, monkeypatch, fails_at):
    note = ledger.FetchLedger.note

    def stopping(self, entities, *, stored, names=()):
        if not stored:
            note(self, entities, stored=stored)
        if stored == fails_at:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ledger.FetchLedger, "note", stopping)
        fetch("李娜")
    assert fetch("李娜").kept == ()
    assert sorted(entities(path)) == ["Q1", "Q2", "Q3"]


def test_refreshing_updates_what_was_fetched_and_leaves_the_users_work(fetch, server, path):
    with KnowledgeBase(path, create=True) as kb:
        kb.add(Entity("Q10", "我的苹果"))
        assert fetch("李娜", "苹果").kept == ("Q10",)
        kb.add(replace(kb.get("Q1"), description="我写的"), replace=True)
        kb.remove("Q3")
    for item in server.items.values():
        item["descriptions"] = {"zh": {"language": "zh", "value": "新描述"}}
    result = fetch("李娜", "苹果", refresh=True)
    assert (sorted(result.kept), sorted(result.updated)) == (["Q1", "Q10", "Q3"], ["Q11", "Q2"])
    descriptions = {key: entity.description for key, entity in entities(path).items()}
    assert descriptions == {"Q10": "", "Q1": "我写的", "Q2": "新描述", "Q11": "新描述"}


def test_a_name_that_found_an_entity_stays_its_alias(fetch, path):
    fetch("苹果")
    assert fetch("苹果公司").updated == ()
    assert ids_of("苹果", path) == ["Q10", "Q11"]


def test_a_kb_made_anew_is_fetched_anew(fetch, path):
    fetch("李娜")
    path.unlink()
    assert len(fetch("李娜").added) == 3


def test_mistakes_are_refused_before_anything_is_sent(fetch, server, path):
    with pytest.raises(InputError, match="--contact"):
        fetch("李娜", contact="me")
    with pytest.raises(InputError, match="too long for a name"):
        fetch("李娜", "这是一整篇文章，" * 20)
    with pytest.raises(InputError, match="not an API's address"):
        fetch("李娜", wikidata_url=server.urls["wikidata_url"].removeprefix("http://"))
    with ledger.open_ledger(path, writing=True), pytest.raises(InputError, match="Another fetch"):
        fetch("李娜")
    path.write_text("id,name\n" * 50)
    with pytest.raises(KnowledgeBaseError):
        fetch("李娜")
    assert server.requests == []


def test_a_proxy_setting_that_cannot_work_is_named(fetch, server, monkeypatch):
    monkeypatch.setenv("all_proxy", f"gopher://127.0.0.1:{server.server_port}")
    with pytest.raises(FetchError, match="ALL_PROXY"):
        fetch("李娜")


def test_the_command_sends_nothing_until_the_user_agrees(command, server, path):
    refused = command("李娜", "--contact", CONTACT)
    assert refused.exit_code == 1
    assert "will leave this machine: 李娜" in refused.stderr and "--yes" in refused.stderr
    assert command("李娜", "李娜", "苹果", "--dry-run").stdout == "李娜\n苹果\n"
    assert (server.requests, list(path.parent.iterdir())) == ([], [])
    agreed = command("李娜", "无此名", "--contact", "李 <li@example.org>", "--yes")
    assert "will leave this machine" in agreed.stderr
    assert f"added to {path}: 3" in agreed.stderr and "Not found: 无此名" in agreed.stderr


@pytest.mark.parametrize(
    ("name", "content"), [("a.txt", "网球\r\n\r\n苹果"), ("a.csv", "id,名称\n1,网球\n2,苹果\n3,#N/A\n")]
)
def test_names_come_from_a_list_or_a_table(command, tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8-sig")
    done = command("--names", tmp_path / name, "--contact", CONTACT, "--yes", "--json")
    result = json.loads(done.stdout)
    assert (result["asked"], result["added"]) == (2, ["Q5", "Q10", "Q11"])


def test_only_the_names_in_texts_are_sent(command, server, tiny_model, tmp_path, path):
    (tmp_path / "texts.txt").write_text("机密：我们下周将拍摄《网球》。\n", "utf-8")
    done = command("--texts", tmp_path / "texts.txt", "--model", tiny_model, "--contact", CONTACT, "--yes")
    assert done.exit_code == 0, done.output
    assert "Q5" in entities(path)
    assert "下周" not in str(server.requests)


def test_names_that_the_users_own_entities_answer_are_not_sent(fetch, path):
    fetch("苹果公司")
    links = [("茅台", "600519"), ("苹果", "Q11"), ("李娜", None), ("李娜", None)]
    text = LinkedText("", tuple(Mention(0, 2, name, key, name, "", 1.0) for name, key in links))
    assert names_to_fetch([text], path) == ["李娜", "苹果"]
    assert names_to_fetch([text], path, min_count=2) == ["李娜"]
