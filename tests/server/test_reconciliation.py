import json
from urllib.parse import quote

import pytest

from nsp_el import Entity
from nsp_el.server.settings import Access


def reconcile(client, *queries, url="/reconcile"):
    batch = {f"q{n}": query for n, query in enumerate(queries)}
    answer = client.post(url, data={"queries": json.dumps(batch, ensure_ascii=False)}).json()
    assert list(answer) == list(batch)
    return [one["result"] for one in answer.values()]


def matches(result):
    return {candidate["id"]: candidate["match"] for candidate in result}


@pytest.mark.parametrize("token", [None, "se/cret"])
def test_a_client_can_follow_every_address_in_the_manifest(serve, token):
    client = serve(access=Access(token=token))
    url = "/key/se%2Fcret/reconcile" if token else "/reconcile"
    response = client.get(url, headers={"Origin": "http://127.0.0.1:3333"})
    assert response.headers["access-control-allow-origin"] == ("*" if token else "http://127.0.0.1:3333")
    manifest = response.json()
    assert manifest["versions"] == ["0.2"]
    assert "cret" not in manifest["identifierSpace"] + manifest["schemaSpace"] + manifest["name"]

    def suggested(kind, **params):
        service = manifest["suggest"][kind]
        answer = client.get(service["service_url"] + service["service_path"], params=params).json()
        return [item["id"] for item in answer["result"]]

    assert suggested("entity", prefix="李娜", spell="always") == ["tennis", "singer"]
    assert suggested("entity", prefix="李娜", cursor=1) == ["singer"]
    assert suggested("entity", prefix="华辰") == ["acme"]
    assert suggested("type", prefix="per") == suggested("type", prefix="人物") == ["Person"]
    assert suggested("property", prefix="城市") == ["城市", "context", "id"]
    assert (
        "苹果公司" in client.get(manifest["view"]["url"].replace("{{id}}", quote("a/b 7&", safe="/&"))).text
    )
    preview = client.get(manifest["preview"]["url"].replace("{{id}}", "singer")).text
    assert "&lt;script&gt;" in preview and "<script>" not in preview
    assert matches(*reconcile(client, {"query": "北京"}, url=url)) == {"beijing": True}


def test_only_an_unambiguous_name_is_matched(serve):
    client = serve()
    cases = [
        ({"query": " 北京 "}, {"beijing": True}),
        ({"query": "李娜"}, {"tennis": False, "singer": False}),
        ({"query": "蘋果", "type": "Brand", "type_strict": "should"}, {"a/b 7&": True}),
        ({"query": "苹果", "type": ["Food", "Brand"], "type_strict": "all"}, {}),
        ({"query": "华辰精密机械厂"}, {"acme": True}),
        ({"query": "singer"}, {"singer": True}),
        ({"properties": [{"pid": "id", "v": "fruit"}]}, {"fruit": True}),
        ({"query": ""}, {}),
        ({"query": "长" * 5000}, {}),
    ]
    results = reconcile(client, *(query for query, _ in cases))
    assert [matches(result) for result in results] == [expected for _, expected in cases]
    assert results[0][0]["type"] == [{"id": "Location", "name": "Location 区域"}]
    assert results[1][0]["score"] >= results[1][1]["score"]
    by_get = client.get("/reconcile", params={"queries": '{"a": {"query": "李娜", "limit": 1}}'}).json()
    assert [candidate["id"] for candidate in by_get["a"]["result"]] == [results[1][0]["id"]]


def test_properties_are_evidence(serve):
    properties = [{"pid": "行业", "v": "科技"}, {"pid": "context", "v": [{"id": "us", "name": "美国"}, 1976]}]
    [result] = reconcile(serve(), {"query": "苹果", "properties": properties})
    assert list(matches(result).items()) == [("a/b 7&", True), ("fruit", False)]
    assert "columns agree" in [feature["id"] for feature in result[0]["features"]]


def test_a_column_can_be_sent_under_its_own_name(serve, linker):
    for id, city in (("a", "武汉"), ("b", "长沙")):
        linker.kb.add(Entity(id, "宏达五金店", facts=(("城市", city),)))
    client = serve()
    picked = client.get("/reconcile/suggest/property", params={"prefix": "店铺所在地"}).json()["result"][0]
    assert picked["id"] == "店铺所在地"
    [result] = reconcile(client, {"query": "宏达五金店", "properties": [{"pid": picked["id"], "v": "长沙"}]})
    assert result[0]["id"] == "b"


def test_a_plus_in_an_address_is_a_space_unless_an_id_has_it(serve, linker):
    for id in ("a b", "c d", "c+d"):
        linker.kb.add(Entity(id, f"名{id}"))
    client = serve()
    view = client.get("/reconcile").json()["view"]["url"]
    for written, id in {"a+b": "a b", "a%20b": "a b", "c+d": "c+d", "c%20d": "c d"}.items():
        assert f"名{id}" in client.get(view.replace("{{id}}", written)).text


def test_the_only_entity_of_the_wanted_type_is_found_among_many_namesakes(serve, linker):
    linker.kb.import_entities(
        (str(n), Entity(f"p{n}", "苹果", type="Work", popularity=9)) for n in range(150)
    )
    [result] = reconcile(serve(), {"query": "苹果", "type": "Brand", "type_strict": "should"})
    assert [(one["id"], one["score"], one["match"]) for one in result] == [("a/b 7&", 100, True)]


def test_a_guessed_type_does_not_lose_the_rest_of_a_mixed_column(serve, linker):
    linker.kb.add(Entity("bank", "北京银行股份有限公司", type="Organization"))
    guessed = {"type": "Organization", "type_strict": "should"}
    supplier, city, strict = reconcile(
        serve(),
        {"query": "华辰精密机械", **guessed},
        {"query": "北京", **guessed},
        {"query": "华辰精密机械", "type": "Organization", "type_strict": "any"},
    )
    assert matches(supplier)["acme"] and "acme" not in matches(strict)
    assert city[0]["id"] == "beijing" and not matches(city)["bank"]


def test_an_exact_name_of_another_type_is_matched_past_a_mere_likeness(serve, linker):
    linker.kb.add(Entity("sdu", "山东大学", type="School"))
    linker.kb.add(Entity("qilu", "山东大学齐鲁医院", type="Hospital"))
    linker.kb.add(Entity("dental", "山东大学口腔医院", type="Hospital"))
    client, query = serve(), {"query": "山东大学", "type": "Hospital"}
    guessed, strict = reconcile(client, {**query, "type_strict": "should"}, {**query, "type_strict": "any"})
    assert guessed[0]["id"] == "sdu" and matches(guessed) == {"sdu": True, "qilu": False, "dental": False}
    assert matches(strict) == {"qilu": False, "dental": False}


def test_blank_and_numeric_cells_do_not_fail_their_batch(serve, linker):
    linker.kb.add(Entity("600519", "贵州茅台"))
    blanks = [{"pid": "context", "v": None}, {"pid": "id", "v": [None]}]
    results = reconcile(serve(), {"query": "北京", "properties": blanks}, {"query": 600519.0})
    assert list(map(matches, results)) == [{"beijing": True}, {"600519": True}]


def test_bad_batches_are_refused(serve):
    client = serve()
    for queries in ("{", "[]", '{"q0": 1}', '{"q0": {"query": "李娜", "limit": 0}}'):
        assert client.post("/reconcile", data={"queries": queries}).status_code == 422
    assert "queries" in client.post("/reconcile", data={"other": "1"}).json()["detail"]
    assert client.get("/reconcile").json()["batchSize"] == 10
    assert len(reconcile(client, *[{"query": "北京"}] * 50)) == 50
    too_many = json.dumps({n: {"query": "北京"} for n in range(51)})
    assert client.post("/reconcile", data={"queries": too_many}).status_code == 413
