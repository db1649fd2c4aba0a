import pytest

from aia_shared.errors import InputError
from aia_shared.screen.cues import Cues
from aia_shared.screen.sentences import split_sentences

CUES = """
terms: {pet: cat|dog}
claims: {claim: [my <pet>]}
statements: {statement: [my <pet>]}
mentions: {mention: [my <pet>]}
"""


def cues_from(tmp_path, text):
    (tmp_path / "cues").mkdir()
    (tmp_path / "cues" / "pets.yaml").write_text(text)
    return Cues(tmp_path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("That is my dog.", {"claim", "statement", "mention"}),
        ("It isn't a wolf, it's my dog.", {"claim", "statement", "mention"}),
        ('The boy says "look at my dog" in the first scene.', {"statement", "mention"}),
        ("That isn't my dog.", {"mention"}),
        ("That is my dogma.", set()),
    ],
)
def test_quotation_and_negation_limit_a_match(tmp_path, text, expected):
    cues = cues_from(tmp_path, CUES)
    hits = cues.hits(split_sentences(text)[0])
    assert {name for name, count in zip(cues.names, hits, strict=True) if count} == expected


@pytest.mark.parametrize("pattern", ["(unclosed", "<undefined>"])
def test_a_bad_pattern_is_named_by_file_and_group(tmp_path, pattern):
    with pytest.raises(InputError, match=r"pets\.yaml: broken"):
        cues_from(tmp_path, f"claims: {{broken: ['{pattern}']}}")
