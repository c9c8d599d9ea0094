from nsp_el.text.contrasts import numbers_of, other_numerals


def test_every_other_way_of_writing_a_number_reads_as_that_number():
    assert (other_numerals("ii"), other_numerals("20"), other_numerals("三百")) == (
        ["2", "二"],
        ["二十"],
        ["300"],
    )
    for number in map(str, range(1, 120)):
        assert {numbers_of(other) for other in other_numerals(number)} <= {(number,)}
