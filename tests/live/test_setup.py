import bz2
import gzip
import hashlib
import io
import json
import subprocess
import sys
import tarfile
import threading
import time
from importlib.resources import files

import pytest

from tests.live.servers import Files, serving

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
    assert [each.name for each in home.iterdir()] == ["downloads"]


def test_part_of_a_dump_is_marked_in_the_report(cli, host):
    cli(*host.command, "--articles", 9, "--min-links", 1)
    found = evaluation(cli)
    assert found["results"][1]["index"]["articles"] == 9
    assert any("partial" in each for each in found["notices"])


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
