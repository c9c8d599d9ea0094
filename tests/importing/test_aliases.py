import pytest
from click.testing import CliRunner

from nsp_el import KnowledgeBase
from nsp_el.cli.main import main
from nsp_el.kb.importing import import_file
from nsp_el.names.matcher import NameMatcher


@pytest.mark.parametrize(
    ("name", "cell", "aliases"),
    [
        ("Hi Mom", "你好，李焕英", None),
        ("Goodbye Mr. Loser", "再见，夏洛", None),
        ("艾滋病", "HIV/AIDS", None),
        ("农林牧渔协会", "农、林、牧、渔业协会", None),
        ("苹果公司", "Apple, Inc.", None),
        ("中国银行", "Bank of China", None),
        ("一部剧", "《爸爸，妈妈》", None),
        ("北京大学", "北大，京师大学堂", ["北大", "京师大学堂"]),
        ("马铃薯", "土豆、洋芋；山药蛋", ["土豆", "洋芋", "山药蛋"]),
        ("番茄", "西红柿/洋柿子", ["西红柿", "洋柿子"]),
        ("万科", "万科（深圳、香港）、万科A", ["万科（深圳、香港）", "万科A"]),
    ],
)
def test_a_mark_that_belongs_to_an_alias_does_not_cut_it(imported, name, cell, aliases):
    (entity,) = imported(f'id,name,aliases\n1,{name},"{cell}"\n', "kb.csv")
    assert list(entity.aliases) == (aliases or [cell])


def test_a_column_with_a_bar_anywhere_splits_only_there(imported):
    rows = [f"{n},甲{n},乙、丙；丁,戊、己" for n in range(3000)]
    first, *_, last = imported("\n".join(["id,name,别名,曾用名", *rows, "z,庚,辛|壬,"]), "kb.csv")
    assert (first.aliases, last.aliases) == (("乙、丙；丁", "戊", "己"), ("辛", "壬"))


def test_one_clause_of_a_name_is_no_outright_match(tmp_path):
    (tmp_path / "kb.csv").write_text("id,name,aliases\n1,Hi Mom,你好，李焕英\n", "utf-8")
    import_file(tmp_path / "kb.csv", tmp_path / "kb.db")
    part, whole = NameMatcher(KnowledgeBase(tmp_path / "kb.db")).match(["你好", "你好李焕英"])
    assert (part.outcome != "match", whole.outcome) == (True, "match")


@pytest.fixture
def reviewed(tmp_path):
    """Imports rows over a KB that has two added aliases, and gives the aliases by id."""
    path = tmp_path / "kb.db"

    def load(text, **options):
        (tmp_path / "list.csv").write_text(text, "utf-8")
        import_file(tmp_path / "list.csv", path, **options)
        return {entity.id: entity.aliases for entity in KnowledgeBase(path)}

    load("id,name,aliases\n1,蓝湾信息,蓝湾|错字\n2,青禾生物,\n")
    load("name,alias_of\n小蓝,1\n")
    assert (
        CliRunner().invoke(main, ["kb", "change", "1", "--alias", "阿蓝", "--kb", str(path)]).exit_code == 0
    )
    return lambda rows: load(f"id,name,aliases\n{rows}", replace=True)


def test_replace_keeps_added_aliases_every_time_and_drops_the_lists_own(reviewed):
    for _ in range(2):
        assert reviewed("1,蓝湾信息,蓝湾\n") == {"1": ("蓝湾", "小蓝", "阿蓝"), "2": ()}
    assert reviewed("1,蓝湾信息技术有限公司,\n")["1"] == ("小蓝", "阿蓝")


def test_added_aliases_follow_their_entity_and_not_its_id(reviewed, caplog):
    assert reviewed("1,青禾生物,\n2,蓝湾信息,\n") == {"1": (), "2": ("小蓝", "阿蓝")}
    assert reviewed("2,东岭运输,\n") == {"1": (), "2": ()}
    assert "小蓝 (of 蓝湾信息)" in caplog.text
