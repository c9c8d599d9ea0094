"""The forms of a person's name."""

import pytest

from nsp_el.text.person_names import NameForm, form_of, is_full_name, is_surname_form, jobs_called, split_name


@pytest.mark.parametrize(
    ("name", "full_name", "form"),
    [
        ("建国", "周建国", NameForm("given")),
        ("建国书记", "周建国", NameForm("given", "书记")),
        ("老周", "周建国", NameForm("familiar", "老")),
        ("周老", "周建国", NameForm("titled", "老")),
        ("周副局长", "周建国", NameForm("titled", "副局长")),
        ("阿芳", "王秀芳", NameForm("pet")),
        ("欧阳", "欧阳明辉", NameForm("familiar")),
        ("欧阳老师", "欧阳明辉", NameForm("titled", "老师")),
        ("卡特", "约翰·卡特", NameForm("foreign")),
        ("卡特先生", "约翰·卡特", NameForm("foreign", "先生")),
        ("carter", "john f. carter", NameForm("foreign")),
        ("周老书记", "周建国", NameForm("titled", "老书记")),
        ("周三叔", "周建国", NameForm("titled", "三叔")),
        ("周技术员", "周建国", NameForm("titled", "技术员")),
        ("芳姐", "王秀芳", NameForm("pet", "姐")),
        ("伊万·彼得罗维奇", "伊万·彼得罗维奇·索科洛夫", NameForm("foreign")),
        ("田中", "田中诚", NameForm("foreign")),
        ("由美子", "长谷川由美子", NameForm("foreign")),
        ("克里", "克里斯蒂", None),
        ("李建", "李建华", None),
        ("周某", "周建国", None),
        ("周", "周建国", None),
        ("周建", "周建国", None),
        ("周建国", "周建国", None),
        ("王建国", "周建国", None),
        ("周末", "周建国", None),
        ("欧老师", "欧阳明辉", None),
    ],
)
def test_a_name_is_a_form_of_a_full_name(name, full_name, form):
    assert form_of(name, full_name) == form


def test_a_surname_with_a_title_is_no_full_name():
    names = ["周建国", "约翰·卡特", "周主任", "老周", "高总", "建国"]
    assert [is_full_name(name) for name in names] == [True, True, False, False, False, False]
    assert [is_surname_form(name) for name in names] == [False, False, True, True, True, False]
    assert split_name("诸葛亮") == ("诸葛", "亮")


def test_a_title_tells_the_jobs_that_are_called_by_it():
    assert {"教师", "教授"} <= jobs_called("老师")
    assert jobs_called("副局长") == jobs_called("局") == {"局长"}
    assert not jobs_called("女士")
