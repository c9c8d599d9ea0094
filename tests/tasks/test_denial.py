"""The texts are model-written."""

import pytest

from nsp_el.tasks.denial import denies


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("他周末在家", "他周末不在家", True),
        ("我买过这本书", "我沒有買過書", True),
        ("The shop opens on Sunday.", "The shop doesn’t open on Sunday.", True),
        ("She eats meat.", "She never eats meat.", True),
        ("他周末不在家", "他不在家", False),
        ("他去了上海", "他没回家", False),
        ("不，他在家", "不，他在家", False),
        ("他在家", "不，他在家", False),
        ("菜很好吃", "菜非常好吃", False),
        ("他会唱歌和跳舞", "他不仅会唱歌", False),
        ("The note is in the box.", "It is not in the car.", False),
        ("Nine notes.", "There are notes.", False),
        ("", "不", False),
    ],
)
def test_a_denial_negates_a_word_that_the_first_text_has_plainly(first, second, expected):
    assert denies(second, first) is expected
