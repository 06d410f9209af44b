"""A language's folder, as a user may write it."""

import re
import shutil

import numpy as np
import pytest

from workbench.errors import WorkbenchError
from workbench.language import SETTINGS, STOP_LIST, WORD_CLASSES, load_language, shipped_folder


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "xx").mkdir()
    (tmp_path / "xx" / SETTINGS).write_text("")
    (tmp_path / "xx" / STOP_LIST).write_text("the")
    return tmp_path / "xx"


def test_word_classes_that_are_replaced_are_read_again(folder):
    for code in "en", "de":
        shutil.copy(shipped_folder() / code / WORD_CLASSES, folder)
        classes = load_language("xx", [folder.parent]).word_classes

        assert np.array_equal(classes.vectors, load_language(code).word_classes.vectors)
        assert load_language("xx", [folder.parent]).word_classes is classes


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("spaced = false", "'spaced' belongs under [tokenizer], not above the first table."),
        ("[tokenizer]\nstemmer = 'german'", "'stemmer' belongs above the first table, not under"),
        ("[tokenizer]\nrules = 1", "Unknown setting 'rules' under [tokenizer]."),
        ("code = 'de'", "Unknown setting 'code' above the first table."),
        ("pos = 1", "'pos' must be a [table], not 1."),
        ("[tokenizer]\nelisions = [' ']", "'elisions' must be a list"),
    ],
)
def test_a_wrong_setting_is_named_with_its_file(folder, settings, message):
    (folder / SETTINGS).write_text(settings)
    with pytest.raises(WorkbenchError, match=re.escape(f"{SETTINGS}: {message}")):
        load_language("xx", [folder.parent])
