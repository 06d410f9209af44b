import pytest

from workbench.evaluation.matching import locate
from workbench.text.matching import Matcher


@pytest.mark.parametrize(
    ("phrase", "text", "places"),
    [
        ("User A", "Ask users. A reply came from user A.", ["user A"]),
        ("sea ice", "At sea! Ice? The sea\n\nIce, and sea\nice.", ["sea\nice"]),
        ("sea ice", 'He said "at sea." Ice came.', []),
        ("E. coli", "E. coli and E coli", ["E. coli", "E coli"]),
        ("Node.js", "Node.js runs.", ["Node.js"]),
        ("می\u200cرود", "او می\u200cرود", ["می\u200cرود"]),
        ("大学", "很大。学生在大学", ["大学"]),
    ],
)
def test_a_place_stays_inside_a_sentence(phrase, text, places):
    matcher = Matcher("porter", spaced="大" not in phrase)

    (spans,) = locate([matcher.key(phrase)], text, matcher, [phrase]).values()

    assert [text[start:end] for start, end in spans] == places
