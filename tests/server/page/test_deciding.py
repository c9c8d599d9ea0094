from click.testing import CliRunner
from playwright.sync_api import expect

from nsp_el import Entity
from nsp_el.cli.main import main
from nsp_el.files.labelled import read_labelled
from nsp_el.rendering.highlight import hue

TEXT = "👨‍👩‍👧𠮷，李娜在北京吃苹果 <b>好吃</b>"


def test_candidates_and_their_reasons_are_shown_as_text(visit, kb):
    kb.add(Entity("haidian", "海淀区", parent="beijing"))
    person = visit()
    person.link(TEXT)
    expect(person.find("mark")).to_have_text(["李娜", "北京", "苹果"])
    assert person.find("article .nsp-el").text_content() == TEXT
    expect(person.find(".description")).to_have_text([entity.description for entity in kb.lookup("李娜")])
    expect(person.find(".score")).to_have_text(["60%", "15%"])
    expect(person.find("#reranked")).to_have_text("A close call, read twice")
    person.press("w")
    why = person.find(".why[open]")
    expect(why.locator("tr")).to_have_text(
        [
            "How naturally the description follows the sentence+1.50",
            "Whether the mention seems to be this kind of thing−0.25",
            "In all, likelier than “not in the KB”+1.25",
        ]
    )
    expect(why.locator(".matched")).to_have_text("Matched the name 李娜 (exact)")
    expect(why.locator(".prompt [lang]")).to_have_text(["李娜", "李娜"])
    assert person.find("main script, main img, article b").count() == 0
    person.mark("北京").click()
    expect(person.find("#reranked")).to_have_text("Settled at first reading")
    person.find("#candidates summary", has_text="In the KB").click()
    expect(person.find("#candidates .facts")).to_contain_text("Its parts海淀区")
    expect(person.find("#download")).to_be_disabled()


def test_the_download_holds_what_was_checked_and_nothing_else(visit):
    person = visit()
    person.link(TEXT + "\n摩根说\n天气很好\n没有看过的北京", by_line=True)
    person.mark("李娜").click()
    person.click("Mark as NIL")
    person.page.select_option("#type", "Work")
    person.mark("苹果").click()
    person.click("美国科技公司")
    expect(person.mark("苹果")).to_have_attribute("data-label", "Organization")
    person.mark("北京").click()
    person.click("Not a name")
    person.drag_over("好吃")
    person.click("Mark selection")
    expect(person.find("#mention")).to_have_text("好吃")
    person.mark("摩根").click()
    person.click("Not a name")
    person.click("There are none")
    first, second, third = read_labelled(person.download())
    assert [(TEXT[m.start : m.end], m.entity_id, m.types, m.candidates) for m in first.mentions] == [
        ("李娜", None, ("Work",), ("tennis", "singer")),
        ("苹果", "a/b 7&", (), None),
    ]
    assert ([TEXT[start:end] for start, end in first.not_names], first.complete) == (["北京"], False)
    assert (second.mentions, second.not_names, second.complete) == ((), ((0, 2),), True)
    assert (third.text, third.mentions, third.complete) == ("天气很好", (), True)


def test_new_aliases_and_entities_get_into_the_kb_with_one_command(visit, kb):
    person = visit()
    person.link("摩根和大通，还是大通，又是摩根和北京")
    person.press("a", "/")
    person.type("华辰")
    person.press("Enter")
    expect(person.find("button:focus")).to_contain_text("螺栓供应商")
    person.press("Enter")
    expect(person.find("mark.checked")).to_have_text(["摩根", "摩根"])
    expect(person.mark("摩根")).to_have_css("--hue", str(hue("供应商")))
    person.press("a", "e")
    person.type("一家<i>银行")
    person.press("Enter", "j")
    person.click("一家<i>银行")
    person.mark("北京").click()
    person.page.fill("#search", "acme")
    person.click("螺栓供应商")
    person.page.get_by_role("checkbox", name="as its alias").uncheck()
    path = person.download()
    for _ in range(2):
        result = CliRunner().invoke(main, ["kb", "import", str(path), "--kb", str(kb.path)])
        assert result.exit_code == 0, result.output
    [made] = kb.lookup("大通")
    assert (made.description, kb.get("acme").aliases) == ("一家<i>银行", ("摩根",))
    assert [entity_id for _, entity_id in person.labels()[0]] == ["acme", made.id, made.id, "acme", "acme"]


def test_a_double_click_is_one_decision(visit):
    person = visit()
    person.link("摩根在北京吃苹果")
    person.page.fill("#search", "华辰")
    person.find("#found button").dblclick()
    assert person.labels() == [[("摩根", "acme")]]
    person.mark("北京").click()
    person.find("#right").dblclick()
    assert person.labels() == [[("摩根", "acme"), ("北京", "beijing")]]


def test_a_text_is_reviewed_by_keyboard_alone(visit):
    person = visit()
    expect(person.find("#link")).to_be_enabled()
    person.find("#text").focus()
    person.page.keyboard.insert_text("李娜在北京吃苹果，摩根大通说" + "很长。" * 700)
    person.press("Control+Enter")
    focused = person.find(":focus")
    expect(focused).to_have_text("李娜")
    person.press("Tab")
    expect(focused).to_have_text("北京")
    expect(person.find("#mention")).to_have_text("北京")
    person.press("Shift+Tab", "Enter")
    expect(focused).to_contain_text("网球")
    person.press("Escape")
    expect(focused).to_have_text("李娜")
    person.press("Enter", "ArrowDown", "Enter")
    expect(focused).to_have_text("北京")
    for _ in range(3):
        person.page.keyboard.down("y")  # held down
    person.page.keyboard.up("y")
    person.press("2", "m")
    person.type("摩根大通")
    person.press("Enter")
    expect(focused).to_have_text("摩根大通")
    person.press("n")
    expect(person.find("#notice")).to_contain_text("Every mention is checked")
    before = person.page.evaluate("scrollY")
    person.press("PageDown")
    expect(person.mark("摩根大通")).not_to_be_in_viewport()
    assert person.page.evaluate("scrollY") > before
    assert person.labels() == [
        [("李娜", "singer"), ("北京", "beijing"), ("苹果", "a/b 7&"), ("摩根大通", None)]
    ]


def test_keys_move_a_mentions_ends_and_stop_at_the_texts(visit):
    person = visit()
    person.link("𠮷老北京大学生")
    person.press("[", "[", "[", ".", ".", ".", ".", ",", "]")
    expect(person.find("mark:focus")).to_have_text("老北京大学")
    person.press("n")
    assert person.labels() == [[("老北京大学", None)]]


def test_the_least_sure_come_first_on_request(visit):
    person = visit()
    person.link("北京的李娜\n苹果和摩根", by_line=True)
    person.page.get_by_label("Least sure first").check()
    for name in ("摩根", "李娜", "苹果", "北京"):
        expect(person.find("mark:focus")).to_have_text(name)
        person.press("y")
    expect(person.find("#tally")).to_have_text("4 of 4")


def test_every_decision_can_be_undone_and_redone(visit):
    person = visit()
    person.link("李娜在北京吃苹果，摩根大通说")

    def mark_over_the_pieces():
        person.drag_over("摩根大通")
        person.press("m")
        expect(person.find("#mention")).to_have_text("摩根大通")

    def seen():
        return person.find("mark").evaluate_all("all => all.map(m => [m.textContent, m.className, m.title])")

    states = [seen()]
    for action in ("2", "x", "n", mark_over_the_pieces, "f", "c", lambda: person.click("Remove")):
        person.press(action) if isinstance(action, str) else action()
        states.append(seen())
        assert states[-1] != states[-2]

    def same(state):
        return [(text, sorted(classes.split()), title) for text, classes, title in state]

    for state in states[-2::-1]:
        person.press("Control+z")
        assert same(seen()) == same(state)
    expect(person.find("#undo")).to_be_disabled()
    for state in states[1:]:
        person.click("Redo")
        assert same(seen()) == same(state)


def test_repeats_follow_a_second_choice(visit):
    person = visit()
    person.link("李娜说李娜，还是李娜")
    person.find("mark").last.click()
    person.press("n")
    person.mark("李娜").click()
    person.press("a")
    person.click("歌手")
    person.click("网球")
    assert person.labels() == [[("李娜", "tennis"), ("李娜", "tennis"), ("李娜", None)]]


def test_f_confirms_the_text_in_view(visit):
    person = visit()
    person.link("李娜说" + "很长。" * 900 + "\n" + "很长。" * 900 + "在北京", by_line=True)
    person.mark("李娜").click()
    person.mark("北京").scroll_into_view_if_needed()
    person.press("f")
    assert person.labels() == [[("北京", "beijing")]]


def test_moving_an_end_over_a_neighbour_asks_first(visit):
    person = visit()
    person.link("摩根大通说")
    with person.page.expect_event("dialog") as asked:
        person.page.once("dialog", lambda dialog: dialog.dismiss())
        person.press(".")
    assert "take the place of 大通." in asked.value.message
    expect(person.find("mark")).to_have_text(["摩根", "大通"])


def test_an_alias_is_offered_for_a_weak_candidate_and_stays_unticked(visit, linker, monkeypatch):
    lookup = linker.kb.lookup
    weak = [linker.kb.get("acme")]
    monkeypatch.setattr(
        linker.kb, "lookup", lambda name, *more: weak if name == "摩根" else lookup(name, *more)
    )
    person = visit()
    person.link("摩根说摩根")
    box = person.find("#found").get_by_role("checkbox", name="as its alias")
    person.page.fill("#search", "华辰")
    person.find("#found button").click()
    expect(box).to_be_checked()
    box.uncheck()
    person.find("mark").last.click()
    person.page.fill("#search", "华辰")
    person.find("#found button").click()
    expect(box).not_to_be_checked()
    assert person.records()[0]["additions"] == []


def test_a_new_entity_takes_a_type_that_is_chosen_afterwards(visit):
    person = visit()
    person.link("摩根说")
    person.press("e", "Enter")
    person.page.select_option("#type", "Person")
    assert [one["type"] for one in person.records()[0]["additions"]] == ["Person"]


def test_the_download_names_an_added_mention_that_is_unchecked(visit):
    person = visit()
    person.link("李娜在看长城")
    person.press("y")
    person.drag_over("长城")
    person.click("Mark selection")
    expect(person.find("mark")).to_have_count(2)
    person.download()
    expect(person.find("#notice")).to_contain_text("without 1 unchecked mention")
    expect(person.find("#errors")).to_contain_text("长城")


def test_quick_presses_of_right_all_count_and_escape_leaves_the_text_box(visit):
    person = visit()
    person.link("李娜在北京吃苹果")
    person.find("#right").hover()
    for count in (1, 2, 3):
        person.page.mouse.down(click_count=count)
        person.page.mouse.up(click_count=count)
        person.page.wait_for_timeout(150)
    expect(person.find("#tally")).to_have_text("3 of 3")
    person.find("#text").focus()
    person.press("Escape", "u")
    expect(person.find("#tally")).to_have_text("2 of 3")
