import pytest

from workbench.language import load_language


@pytest.mark.parametrize(
    ("stop_words", "direction"),
    [
        ("the في من على", "rtl"),  # a corpus leaves some foreign words in the list
        ("של את על", "rtl"),
        ("އަދި މި", "rtl"),
        ("και το في", "ltr"),
        ("的 了", "ltr"),
        ("", "ltr"),
    ],
)
def test_a_language_runs_as_its_stop_words_do(tmp_path, stop_words, direction):
    (folder := tmp_path / "xx").mkdir()
    (folder / "language.toml").write_text('name = "Added"')
    (folder / "stopwords.txt").write_text(stop_words, "utf-8")

    assert load_language("xx", [tmp_path]).direction == direction
