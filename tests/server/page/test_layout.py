from playwright.sync_api import expect

from nsp_el import Entity
from nsp_el.server.entity_pages import VIEW_TEMPLATE

ARTICLE = "长城脚下，" + "".join(f"{'很' * (n % 7)}北京的李娜吃苹果，" for n in range(60)) + "摩根说。"


def test_in_an_article_the_button_is_by_the_selection_and_ticks_move_nothing(visit):
    person = visit()
    person.link(ARTICLE)
    person.drag_over("长城")
    button, words = person.find("#mark-selection"), person.mark("北京")
    expect(button).to_be_in_viewport(ratio=1)
    assert 0 < button.bounding_box()["y"] - words.bounding_box()["y"] < 50
    boxes = "all => all.map(m => [m.offsetLeft, m.offsetTop, m.offsetWidth, m.getClientRects().length])"
    before = person.find("mark").evaluate_all(boxes)
    person.click("All are right")
    expect(person.find("mark.checked")).to_have_count(181)
    assert person.find("mark").evaluate_all(boxes) == before
    assert {lines for *_, lines in before} == {1}


def test_on_a_phone_the_panel_leaves_the_mention_in_view_starts_at_its_top_and_closes(visit):
    person = visit(phone=True)
    panel, body = person.find("#panel"), person.find("#panel-body")
    person.link(ARTICLE)
    expect(panel).to_be_hidden()
    for name in ("李娜", "摩根"):
        person.mark(name).tap()
        expect(person.find("#mention")).to_have_text(name)
        mention, toolbar = person.mark(name).bounding_box(), person.find("#toolbar").bounding_box()
        assert (
            toolbar["y"] + toolbar["height"] <= mention["y"] <= panel.bounding_box()["y"] - mention["height"]
        )
        assert body.evaluate("body => body.scrollTop") == 0
        person.find("#new-entity summary").tap()
        person.find("#new-form button").scroll_into_view_if_needed()
        assert body.evaluate("body => body.scrollTop") > 0
    person.find("#nil").tap()
    person.find("#close").tap()
    expect(panel).to_be_hidden()
    assert person.page.evaluate("document.documentElement.scrollWidth") <= 360
    assert person.labels() == [[("摩根", None)]]


def test_entity_pages_open_for_ids_as_openrefine_writes_them(visit, kb):
    ids = ["C", "C++", "C#", "A", "A&B", "#12", "a/b", "50%", "a b", "甲?=乙", "x&end", "%23#"]
    kb.import_entities((one, Entity(one, f"名{one}", parent="C++" if one == "C#" else "")) for one in ids)
    person = visit("docs")
    site = person.page.url.removesuffix("/docs")
    for one in ids:
        address = person.page.evaluate(
            "([url, id]) => encodeURI(url.replace('{{id}}', id))", [site + VIEW_TEMPLATE, one]
        )
        person.page.goto(address, wait_until="commit")
        expect(person.find("h1")).to_have_text(f"名{one}")
    person.page.goto(f"{site}/entity?id=C++")
    person.page.get_by_role("link", name="名C#").click()
    expect(person.find("h1")).to_have_text("名C#")


def test_on_a_phone_a_texts_tally_stays_on_one_line(visit):
    person = visit(phone=True)
    person.link(ARTICLE)
    assert person.find(".tally").bounding_box()["height"] < 25
