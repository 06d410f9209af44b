import bz2
import gzip
import hashlib
import io
import json
import shutil
import subprocess
import sys
import tarfile
import threading
import time
from datetime import UTC, datetime, timedelta
from importlib.resources import files

import pytest

from tests.live.servers import Files, serving
from workbench import Workbench
from workbench.language import shipped_folder

DUMP = "fiwiki-latest-pages-articles.xml.bz2"
XML = (files("workbench.gold") / "demo" / "fi.xml").read_bytes()
# Seven words of speech, in Europarl's markup.
SITTING = """<CHAPTER ID=1>
Istunto alkaa
<SPEAKER ID="1" NAME="Puhemies">
(EN) Hyvää päivää.
<P>
Se on tässä.
"""


def sums(content):
    return f"{hashlib.sha1(content).hexdigest()}  {DUMP.replace('latest', '20260101')}\n".encode()


@pytest.fixture
def host():
    dump = bz2.compress(XML)
    served = {
        DUMP: dump,
        "fiwiki-latest-sha1sums.txt": sums(dump),
        "fi.txt.gz": gzip.compress(SITTING.encode()),
    }
    with serving(Files, files=served, cuts={}, stalls=None) as server:
        server.command = [
            *("setup", "-l", "fi", "--min-links", "2", "-j", "1"),
            *(
                "--europarl-url",
                server.url + "/{lang}.txt.gz",
                "--dump-url",
                f"{server.url}/{DUMP}",
            ),
        ]
        yield server


def starts(host):
    return [start for name, start in host.log if name == DUMP]


def evaluation(cli):
    return json.loads(cli("evaluate", "-m", "likey,qpp", "--format", "json", "-j", 1).out)


def test_from_nothing_to_an_evaluation_through_a_cut_download(cli, host):
    host.cuts[DUMP] = 500
    out = cli(*host.command).out
    assert out.index("Disk space") < out.index("Stored")
    assert starts(host) == [0, 500]
    likey, qpp = evaluation(cli)["results"]
    assert (likey["documents"], likey["reference"]["words"], qpp["index"]["articles"]) == (
        10,
        7,
        10,
    )

    host.log.clear()
    assert cli(*host.command).out.count("is there already") == 3
    assert not host.log


def test_a_killed_download_goes_on_where_it_stopped(cli, host, home):
    host.cuts[DUMP], host.stalls = 700, threading.Event()
    child = subprocess.Popen([sys.executable, "-m", "workbench", *host.command])
    while not any(part.stat().st_size == 700 for part in home.glob(f"downloads/*/{DUMP}.part")):
        assert child.poll() is None
        time.sleep(0.05)
    child.kill()
    child.wait()
    host.stalls.set()
    assert "reference for fi is there already" in cli(*host.command).out
    assert starts(host) == [0, 700]
    assert evaluation(cli)["results"][0]["documents"] == 10


def test_a_wrong_checksum_builds_nothing(cli, host, home):
    host.files["fiwiki-latest-sha1sums.txt"] = sums(b"other")
    assert "checksum" in cli(*host.command, "--only", "index,gold", status=2).err
    assert [file.name for file in home.iterdir()] == ["downloads"]


def test_part_of_a_dump_is_marked_in_the_report(cli, host):
    cli(*host.command, "--articles", 9, "--min-links", 1)
    found = evaluation(cli)
    assert found["results"][1]["index"]["articles"] == 9
    assert any("partial" in notice for notice in found["notices"])


def test_a_dry_run_downloads_nothing(cli, host, home):
    assert DUMP in cli(*host.command, "--dry-run").out
    assert not host.log and not home.exists()


def test_europarl_as_an_archive_of_all_languages(cli, host, tmp_path):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name in ("txt/fi/ep-00-01-17.txt", "txt/sv/ep-00-01-17.txt", "../fi/ep-00-01-18.txt"):
            member = tarfile.TarInfo(name)
            member.size = len(SITTING.encode())
            archive.addfile(member, io.BytesIO(SITTING.encode()))
    host.files["europarl.tgz"] = packed.getvalue()
    where = ("--europarl-url", f"{host.url}/europarl.tgz")
    assert "14 words" in cli(*host.command, *where, "--only", "reference").out
    assert not list(tmp_path.rglob("ep-*"))


def test_a_moved_file_is_named(cli, host):
    del host.files[DUMP]
    assert "HTTP 404" in cli(*host.command, status=2).err


def test_force_downloads_again_only_what_has_changed_or_is_damaged(cli, host, home):
    command = [*host.command, "--only", "gold", "--force"]
    cli(*command)
    cli(*command)
    assert starts(host) == [0]
    [copy] = home.glob(f"downloads/*/{DUMP}")
    copy.write_bytes(copy.read_bytes()[::-1])
    cli(*command)
    assert starts(host) == [0, 0]
    host.files[DUMP] = bz2.compress(XML.replace(b". ", b". Uutta. "))
    host.files["fiwiki-latest-sha1sums.txt"] = sums(host.files[DUMP])
    cli(*command)
    assert "Uutta" in Workbench().gold("wiki", "fi").documents[0].text


def test_a_damaged_reference_is_not_called_ready(cli, host, home):
    command = [*host.command, "--only", "reference"]
    cli(*command)
    max(home.glob("references/fi/*/*/*/*"), key=lambda file: file.stat().st_size).write_bytes(b"")
    done = cli(*command, status=2)
    assert "there already" not in done.out and "--force" in done.err
    assert "7 words" in cli(*command, "--force").out


@pytest.fixture
def exports(host, home):
    """Finnish with its two dump addresses on the host. Returns the rest of the command."""
    folder = shutil.copytree(shipped_folder() / "fi", home / "langs" / "fi")
    settings = (folder / "language.toml").read_text("utf-8")
    settings = settings.replace("https://dumps.wikimedia.org", host.url)
    (folder / "language.toml").write_text(settings, "utf-8")
    old = "fiwiki/latest/fiwiki-latest-pages-articles-multistream.xml.bz2"
    host.files[old] = host.files[DUMP]
    return ["setup", "-l", "fi", "--only", "gold", "--min-links", 1, "-j", 1]


def test_last_months_export_is_taken_with_its_parts_by_page_id(cli, host, exports):
    month = (datetime.now(UTC).replace(day=1) - timedelta(days=1)).strftime("%Y-%m-01")
    folder = f"other/mediawiki_content_current/fiwiki/{month}/xml/bzip2"
    head, *pages = XML.removesuffix(b"\n").removesuffix(b"</mediawiki>").split(b"<page>")
    # By name, page 100 would come before page 9.
    parts = {
        f"fiwiki-{month}-p100p200.xml.bz2": pages[5:],
        f"fiwiki-{month}-p9p99.xml.bz2": pages[:5],
    }
    listing = ""
    for name, own in parts.items():
        content = bz2.compress(b"<page>".join([head, *own]) + b"</mediawiki>")
        host.files[f"{folder}/{name}"] = content
        listing += f"{hashlib.sha256(content).hexdigest()}  {name}\n"
    host.files[f"{folder}/SHA256SUMS"] = listing.encode()
    assert "10 documents" in cli(*exports).out
    read = [file["name"] for file in Workbench().gold("wiki", "fi").provenance["files"]]
    assert read == list(parts)[::-1] and not any("latest" in name for name, _ in host.log)


def test_without_an_export_the_older_dump_serves(cli, exports):
    done = cli(*exports)
    assert "10 documents" in done.out and "older kind of dump" in " ".join(done.err.split())
