"""The job and the home that a sentence states for a person."""

import pytest

from nsp_el.text.introductions import are_apart, home_in, stated_home, stated_job


def span(text):
    return text.index("李娜"), text.index("李娜") + 2


@pytest.mark.parametrize(
    ("text", "job"),
    [
        ("社区诊所的牙医李娜给老人补了牙。", "社区诊所的牙医"),
        ("昨天，快递員李娜送错了楼层。", "快递员"),
        ("记者采访了县委办主任李娜。", "县委办主任"),
        ("王强和歌手李娜同台。", "歌手"),
        ("李娜是一名中学教师。", "中学教师"),
        ("李娜，女，32岁，护士。", "护士"),
        ("李娜现任禾远生物董事长，", "禾远生物董事长"),
        ("大家李娜都认识。", ""),
        ("她的对手李娜赢了。", ""),
        ("李娜，你去找局长。", ""),
        ("他去找了局长\n李娜没有去。", ""),
    ],
)
def test_a_job_is_read_beside_the_name(text, job):
    assert stated_job(text, span(text)) == job


@pytest.mark.parametrize(
    ("text", "home"),
    [
        ("家住杭州的李娜说", "杭州"),
        ("来自河南周口的农民李娜", "河南周口"),
        ("成都市民李娜说", "成都"),
        ("李娜是湖北武汉人。", "湖北武汉"),
        ("李娜，女，1982年生，湖北武汉人。", "湖北武汉"),
        ("柳湾村村民李娜", "柳湾村"),
        ("美国人李娜", "美国"),
        ("李娜到了杭州。", ""),
        ("杭州公司的负责人李娜", ""),
        ("李娜是个好人。", ""),
    ],
)
def test_a_home_is_read_beside_the_name(text, home):
    assert stated_home(text, span(text)) == home


def test_a_description_gives_a_home():
    assert home_in("网球运动员，1982年出生于湖北省武汉市") == "湖北省武汉市"
    assert home_in("北京大学教授") == ""


@pytest.mark.parametrize(
    ("place", "other", "apart"),
    [
        ("杭州", "浙江宁波", True),
        ("杭州", "浙江", False),
        ("杭州", "中国", False),
        ("杭州", "美国", True),
        ("台北", "台湾", False),
        ("柳湾村", "槐树村", True),
        ("柳湾村", "杭州", False),
    ],
)
def test_two_places_are_apart_unless_one_may_lie_in_the_other(place, other, apart):
    assert are_apart(place, other) == are_apart(other, place) == apart
