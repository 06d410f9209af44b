"""Each text is encoded here, so the right reading is known."""

import re

import pytest

from workbench.errors import WorkbenchError
from workbench.io import files
from workbench.language import language_folders, load_language
from workbench.runtime.workers import Workers
from workbench.store.package import shipped_data
from workbench.wiki.sources import read_articles

ODD = [
    *("", "a", "é", "ää", "ÄÖÅ", "€", "→←↑↓", "©®™", "½¼¾", "¿¡", "«»", "x²+y²", "😀", "Ã¤"),
    *("1;2;3\n4,5;6°;7%\n", "αβγ abc где 中文", "aΩbЖc", "│─┼┤", "\x1b[0m é", "\x0cä", "+/v8 a"),
    '<meta charset="cp1252"> Käse',
]


@pytest.fixture
def read(tmp_path):
    def read(content, code_page="cp1252"):
        (tmp_path / "a.txt").write_bytes(content)
        return "".join(files.read_lines(tmp_path / "a.txt", code_page))

    return read


def with_a_stray_byte(text):
    content = text.encode()
    middle = content.find(b" ", len(content) // 2) + 1
    return b"\x96 " + content, content[:middle] + b"\x92" + content[middle:], content + b" \xe4"


@pytest.mark.parametrize("code", language_folders())
def test_the_demo_is_read_in_each_encoding_and_refused_with_a_stray_byte(read, code):
    language = load_language(code)
    code_page, wiki = language.code_page, shipped_data("gold") / "demo" / f"{code}.xml"
    articles = [article.text for article in read_articles([wiki], language, Workers(1))]
    sentences = [part for text in articles for part in re.split(r"(?<=[.!?])\s+", text)]
    words = sorted({word for text in articles for word in text.split() if not word.isascii()})

    for text in (*words[:30], *sentences, *articles, "\n".join(articles)):
        assert read(text.encode(), code_page) == read(text.encode("utf-16"), code_page) == text
        narrow = text.encode(code_page, "ignore")
        assert read(narrow, code_page) == narrow.decode(code_page)
        for content in () if text.isascii() else with_a_stray_byte(text):
            with pytest.raises(WorkbenchError, match=r"Save (it|the whole file) as UTF-8"):
                read(content, code_page)


@pytest.mark.parametrize("code_page", ["cp1252", "cp1253", None])
def test_valid_utf8_is_read_as_it_is_however_odd(read, code_page, caplog):
    assert [read(text.encode(), code_page) for text in ODD] == ODD
    assert not caplog.text


@pytest.mark.parametrize(
    "text",
    ["Jäätikkö sulaa. " * 3, "Plain words. " * 2000 + "It’s late.", "a → b → c", "中文 文本"],
    ids=["finnish", "one sign in a long text", "arrows", "chinese"],
)
def test_utf8_with_a_stray_byte_is_never_garbled(read, text):
    for content in with_a_stray_byte(text):
        with pytest.raises(WorkbenchError, match="as UTF-8"):
            read(content)


@pytest.mark.parametrize("quote", ['"', "”"])  # the second has a byte that the code page lacks
def test_the_line_of_a_stray_byte_is_named(cli, tmp_path, quote):
    text = f"Jäätikkö {quote}sulaa{quote}.\nJärvi jäätyy.\n"
    (tmp_path / "a.txt").write_bytes(text.encode() + b"\x96 loppu\n")
    outcome = cli("extract", tmp_path / "a.txt", "-l", "fi", status=2)
    assert "near line 3, is not UTF-8" in outcome.err
    assert "Ã" not in outcome.out


@pytest.mark.parametrize("content", [b"\xef\xbb\xbfK\xe4se", "Käse".encode("utf-16")[:-1]])
def test_a_file_with_a_byte_order_mark_is_never_in_a_code_page(read, content):
    with pytest.raises(WorkbenchError, match="near line 1, is not UTF-"):
        read(content)


@pytest.mark.parametrize(
    ("text", "code_page"),
    [
        ("„Gruß“", "cp1252"),
        ("«\xa0café\xa0»", "cp1252"),
        ("«ΤΟ ΝΕΡΟ» είναι κρύο…", "cp1253"),
        ("這是一個中文文本", "cp950"),
    ],
)
def test_a_code_page_may_hold_a_utf8_sequence_by_chance(read, text, code_page):
    assert not text.encode(code_page).decode(errors="ignore").isascii()
    assert read(text.encode(code_page), code_page) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_a_large_file_may_have_a_character_across_the_end_of_its_sample(
    read, monkeypatch, encoding
):
    monkeypatch.setattr(files, "_SAMPLE_BYTES", 64)
    for shift in range(8):
        text = "a" * shift + "ä€😀 - " * 40
        assert read(text.encode(encoding)) == text
