import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import WorkbenchError
from workbench.io.files import expand_folders, read_json_lines, read_lines, read_text
from workbench.language import language_folders, load_language, shipped_folder

PROSE = "Größere Bäche – „schön“.\r\nZweite Zeile\n"
VISIBLE = st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\ufeff")


def saved(folder, content, name="a.txt"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize(
    "content",
    [
        *map(PROSE.encode, ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]),
        ("\ufeff" + PROSE).encode("utf-16-be"),
    ],
)
def test_every_usual_encoding_and_compression_gives_the_text(tmp_path, content, compress):
    assert read_text(saved(tmp_path, compress(content)), "cp1252") == PROSE


def test_any_text_survives_any_unicode_encoding(tmp_path):
    @given(st.lists(st.text(VISIBLE)), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
    def check(lines, encoding):
        text = "".join(f"{line}\n" for line in lines)
        assert read_text(saved(tmp_path, text.encode(encoding)), "cp1252") == text

    check()


@pytest.mark.parametrize("code", language_folders())
def test_each_language_reads_its_windows_code_page(tmp_path, code):
    code_page = load_language(code).code_page
    words = (shipped_folder() / code / "stopwords.txt").read_text(encoding="utf-8")
    content = words.encode(code_page, errors="ignore")
    assert read_text(saved(tmp_path, content), code_page) == content.decode(code_page)


def test_a_code_page_is_never_taken_silently(tmp_path, caplog):
    read_text(saved(tmp_path, "Käse".encode("cp1252")), "cp1252")
    assert "is not UTF-8, and is read as cp1252" in caplog.text


def test_an_encoding_that_changes_late_is_named_with_its_line(tmp_path):
    path = saved(tmp_path, "Käse und Brot\n".encode() * 300_000 + b"K\xe4se\n")
    with pytest.raises(WorkbenchError, match="near line 300001, is not UTF-8"):
        list(read_lines(path, "cp1252"))


def archive(member):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as packed:
        packed.writestr(member, "text")
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"%PDF-1.7\n1 0 obj", "a PDF file"),
        (archive("word/document.xml"), "a Word file"),
        (archive("xl/workbook.xml"), "an Excel workbook"),
        (archive("../../a.txt"), "a ZIP archive"),
        (gzip.compress(tarfile.TarInfo("a.txt").tobuf()), "an archive"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "an old or encrypted Office file"),
        (b"{\\rtf1\\ansi oak}", "a rich text"),
        (b"\x89PNG\r\n", "an image"),
        (bytes(range(256)), "a binary file"),
        ("oak and elm".encode("utf-16-le"), "UTF-16 without a byte-order mark"),
    ],
    # Archives hold the time of their making, and parallel workers must collect the same ids.
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_what_is_not_text_is_named(tmp_path, content, kind):
    with pytest.raises(WorkbenchError, match=f"a.txt is.* {kind}"):
        read_text(saved(tmp_path, content), "cp1252")


def test_a_word_in_the_place_of_an_archives_mark_is_text(tmp_path):
    text = " " * 256 + "gustar a todos"
    assert read_text(saved(tmp_path, text)) == text


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_download_that_was_cut_short_is_named(tmp_path, compress):
    with pytest.raises(WorkbenchError, match="damaged or cut short"):
        read_text(saved(tmp_path, compress(PROSE.encode())[:-9]))


def test_a_folder_gives_its_visible_files_in_order(tmp_path):
    for name in "b.txt", "a/c.txt", ".DS_Store", "~$b.xlsx", ".git/d", "Thumbs.db":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        saved(tmp_path, "", name)
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert expand_folders([tmp_path]) == [tmp_path / "a/c.txt", tmp_path / "b.txt"]


@pytest.mark.parametrize(
    "content",
    [
        '\n{"a": 1}\r\n  \r\n{"a": null}',
        '\ufeff{"a": 1}\n\ufeff{"a": NaN}\n',
        '[{"a": 1}, {"a": null}]',
        '[\n {\n  "a": 1\n },\n {"a": null}\n]\n',
        '{\n "a": 1\n}\n{\n "a": null\n}\n',
    ],
)
def test_json_records_in_every_usual_layout(tmp_path, content):
    assert [record for _, record in read_json_lines(saved(tmp_path, content))] == [
        {"a": 1},
        {"a": None},
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": 1}\n\n{"a": 1,}', "line 3 is not valid JSON"),
        ('[\n{"a": 1},\n{"a": }]', "line 3 is not valid JSON"),
        ('{"a": 1}\n"a"', "line 2 is not a JSON object"),
        ('{"a": ' + "9" * 5000 + "}", "a number is too long"),
    ],
)
def test_bad_json_is_named_with_its_line(tmp_path, content, message):
    with pytest.raises(WorkbenchError, match=message):
        list(read_json_lines(saved(tmp_path, content)))
