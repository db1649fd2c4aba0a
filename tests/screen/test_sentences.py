from hypothesis import given
from hypothesis import strategies as st

from aia_shared.screen.sentences import MAX_CHARS, normalized, split_sentences


def texts(reply):
    return [sentence.text for sentence in split_sentences(reply)]


def test_markdown_is_cut_at_lines_and_sentences():
    reply = "## Your plan\n\n1. **Sleep well.** Ask Dr. Lee why.\n---\n- Oh. Eat breakfast!"
    assert texts(reply) == [
        "Your plan",
        "**Sleep well.**",
        "Ask Dr. Lee why.",
        "Oh. Eat breakfast!",
    ]


def test_an_endless_sentence_is_read_to_its_end():
    words = [f"word{number}" for number in range(500)]
    assert " ".join(texts(" ".join(words))).split() == words


@given(st.text(st.sampled_from("ab .!?\n\r\t*#-\"'`“”1é😀"), max_size=900))
def test_every_sentence_is_a_short_exact_part_and_no_letter_is_lost(reply):
    found = texts(reply)
    assert all(text in reply and len(text) <= MAX_CHARS for text in found)
    assert "".join(found).count("a") == reply.count("a")


def test_a_quotation_is_not_the_writers_own_words():
    first, second = split_sentences('She said, "I am so tired. I love you," and left the room.')
    assert first.own_words.split() == ["She", "said,"]
    assert second.own_words.split() == ["and", "left", "the", "room."]


def test_spellings_are_made_one():
    assert normalized("I’m  **sure** u can't, it's fine") == "i am sure you can not, it is fine"
