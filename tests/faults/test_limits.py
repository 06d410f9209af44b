import gzip
import json
import resource
import zipfile
from pathlib import Path

import pytest

from tests.faults.child import Cap, Child

pytestmark = pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="needs Linux")

MEBIBYTE = 2**20
EXTRACT = ("extract", "-m", "likey", "-j", 1)
IMPORT = ("gold", "import", "--name", "a")
INDEX = ("index", "build", "-j", 1)
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


def cap_memory():
    """400 MiB more than the libraries have taken."""
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    Cap(resource.RLIMIT_AS, pages * resource.getpagesize() + 400 * MEBIBYTE)()


def gigabyte(start, filler):
    return gzip.compress(start) + gzip.compress(filler * (MEBIBYTE // len(filler))) * 1024


def write_workbook(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", b" " * 64 * MEBIBYTE)


@pytest.mark.parametrize(
    ("command", "name", "content", "message"),
    [
        (EXTRACT, "a.txt", lambda: b"oak and elm\n" * MEBIBYTE, "characters a document"),
        (
            EXTRACT,
            "a.jsonl",
            lambda: json.dumps({"text": "a" * 10**7 + "a"}).encode(),
            "a document",
        ),
        (IMPORT, "a.jsonl.gz", lambda: gigabyte(b'{"text": "', b"oak "), "characters a line"),
        (IMPORT, "a.csv.gz", lambda: gigabyte(b'text,keywords\n"', b"a" * 999 + b"\n"), "a line"),
        (IMPORT, "a.json.gz", lambda: gigabyte(b"[\n", b" " * 999 + b"\n"), "in one piece"),
        (IMPORT, "a.jsonl.gz", lambda: gigabyte(b"", b" " * 999 + b"\n"), "expands past"),
        (INDEX, "a.xml.gz", lambda: gigabyte(b"<mediawiki>", b" "), "expands past"),
        (IMPORT, "a.jsonl", lambda: b'{"a":' * 10**6, "nested past the limit"),
        (IMPORT, "a.jsonl", lambda: b'{"a":' * 101 + b"1" + b"}" * 101, "nested past the limit"),
        (INDEX, "a.xml", lambda: b"<mediawiki>" + b"<a>" * 10**6, "nested past the limit"),
        (INDEX, "a.xml", f"<!DOCTYPE a [{ENTITIES}]><mediawiki>&e12;".encode, "DOCTYPE"),
        (IMPORT, "a.xlsx", None, "expands past"),
    ],
)
def test_input_past_a_limit_is_refused_in_little_memory(tmp_path, command, name, content, message):
    path = tmp_path / name
    path.write_bytes(content()) if content else write_workbook(path)
    child = Child(tmp_path, *command, path, "-l", "en", fault=cap_memory).wait()
    assert child.status == 2, child.err
    assert message in child.err and str(path) in child.err
