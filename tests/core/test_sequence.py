import pytest

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.sequence import encode


def test_codes_ignore_case_and_read_t_as_u():
    assert encode("ACGUTNRacgutnx").tolist() == [0, 1, 2, 3, 3, 4, 4] * 2


@pytest.mark.parametrize("letter", ["?", "\0", "\x05", " ", "E", "ß", "ſ", "Ａ", "🧬", "\udc80"])
def test_the_first_foreign_letter_is_named(letter):
    with pytest.raises(InputError) as refusal:
        encode(f"AC{letter}G!")
    assert str(refusal.value).startswith(f"{letter!r} at position 3 ")
