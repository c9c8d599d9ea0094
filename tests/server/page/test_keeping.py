from playwright.sync_api import expect


def reload(person):
    # A transaction waits for those before it, so the page's writes are done when this one is.
    person.page.evaluate(
        """() => new Promise(done => indexedDB.open("nsp-el").onsuccess = ({target}) =>
            target.result.transaction("texts").objectStore("texts").count().onsuccess = () => done())"""
    )
    person.page.reload()


def test_added_mentions_decisions_and_the_text_box_outlast_link_and_reload(visit):
    person, text = visit(), "李娜在北京看长城"
    person.link(text)
    person.drag_over("长城")
    person.click("Mark selection")
    expect(person.find("mark")).to_have_count(3)
    person.link(text)
    expect(person.find("mark")).to_have_text(["李娜", "北京", "长城"])
    person.press("2", "x")
    reload(person)
    expect(person.find("#text")).to_have_value(text)
    person.link(text)
    expect(person.find("mark")).to_have_text(["李娜", "北京", "长城"])
    assert person.labels() == [[("李娜", "singer")]]
    person.find("mark.not-name").click()
    person.click("Uncheck")
    assert person.records()[0]["not_names"] == []


def test_marking_over_checked_mentions_asks_first(visit):
    person, questions = visit(), []
    person.link("据摩根大通说")
    person.press("n", "x")
    person.page.once("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    person.drag_over("摩根大通")
    with person.page.expect_event("dialog"):
        person.click("Mark selection")
    assert "摩根, which you have checked" in questions[0]
    assert person.labels() == [[("摩根", None)]]
    person.page.once("dialog", lambda dialog: dialog.accept())
    person.drag_over("摩根大通")
    person.click("Mark selection")
    expect(person.find("mark")).to_have_text(["摩根大通"])
    assert person.records()[0]["not_names"] == [[3, 5]]
    person.click("Undo")
    assert person.labels() == [[("摩根", None)]]


def test_full_storage_is_announced_and_deletes_nothing(visit):
    person = visit()
    person.link("李娜在北京")
    person.press("2")
    reload(person)
    fill = """() => {
        const put = IDBObjectStore.prototype.put;
        IDBObjectStore.prototype.put = function (...given) {
            const request = put.apply(this, given);
            if (window.isFull) this.transaction.abort();  // as over the quota
            return request;
        };
        window.isFull = true;
    }"""
    person.page.evaluate(fill)
    person.link("吃苹果")
    person.press("y")
    expect(person.find("#unsaved")).to_be_visible()
    assert person.labels() == [[("苹果", "fruit")], [("李娜", "singer")]]
    other = visit(beside=person)
    assert other.labels() == [[("李娜", "singer")]]
    other.page.close()
    person.page.evaluate("window.isFull = false")
    person.mark("北京").click()
    person.press("y")
    expect(person.find("#unsaved")).to_be_hidden()
    reload(person)
    assert person.labels() == [[("苹果", "fruit")], [("李娜", "singer"), ("北京", "beijing")]]


def test_two_tabs_keep_each_others_decisions(visit):
    person = visit()
    person.link("李娜在北京")
    other = visit(beside=person)
    expect(other.find("mark")).to_have_count(2)
    person.press("2")
    expect(other.find("mark.checked")).to_have_text(["李娜"])
    other.mark("北京").click()
    other.press("y")
    expect(person.find("mark.checked")).to_have_count(2)
    reload(person)
    assert person.labels() == [[("李娜", "singer"), ("北京", "beijing")]]


def test_each_kb_at_one_address_has_its_own_work(visit):
    person = visit()
    person.link("李娜在北京")
    person.press("2")

    def another_kb(route):
        route.fulfill(json={**route.fetch().json(), "kb": "other.db", "kb_key": "other"})

    person.page.route("**/info", another_kb)
    try:
        person.link("吃苹果")
        expect(person.find("#errors")).to_contain_text("another KB, other.db")
        reload(person)
        person.link("吃苹果")
        person.press("y")
        assert person.labels() == [[("苹果", "fruit")]]
    finally:
        person.page.unroute("**/info")
    reload(person)
    assert person.labels() == [[("李娜", "singer")]]


def test_work_that_was_saved_without_its_kb_goes_to_the_one_with_its_entities(visit):
    def saved(name):
        answer = {"entity_id": "beijing", "name": name, "type": "Location"}
        candidates = [{"entity_id": "beijing", "name": name, "score": 1}]
        mention = {"start": 0, "end": 2, "text": name, **answer, "candidates": candidates, "verdict": answer}
        return {"text": name, "mentions": [{**mention, "confidence": 1}], "order": [0, 0]}

    person = visit()
    person.page.evaluate(
        """texts => new Promise(done => indexedDB.open("nsp-el").onsuccess = ({target}) => {
            const transaction = target.result.transaction("texts", "readwrite");
            texts.forEach(text => transaction.objectStore("texts").put(text));
            transaction.oncomplete = () => done();
        })""",
        [saved("北京"), saved("北平")],
    )
    reload(person)
    assert person.labels() == [[("北京", "beijing")]]
