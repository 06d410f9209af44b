import json
import os
import subprocess
import sys
from importlib.resources import files

import pytest

from tests import generated
from tests.faults.test_builds import BUILDS, build  # noqa: F401
from tests.faults.windows import REFUSED

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture
def as_windows(tmp_path):
    def run(*arguments):
        (temporary := tmp_path / "temporary").mkdir(exist_ok=True)
        command = [sys.executable, "-X", "warn_default_encoding", "-m", "tests.faults.windows"]
        done = subprocess.run(
            [*command, *map(str, arguments)],
            capture_output=True,
            text=True,
            env=os.environ | {"TMPDIR": str(temporary)},
        )
        assert done.returncode == 0 and REFUSED not in done.stderr, done.stderr
        assert not any(temporary.iterdir())
        return done.stdout

    return run


def test_the_rules_refuse_what_windows_does(tmp_path):
    script = """if True:
        import mmap, pathlib, sys
        from tests.faults.windows import apply_rules
        apply_rules()
        path = pathlib.Path(sys.argv[1], "a")
        path.write_bytes(b"a")
        with path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        path.parent.rename(path.parent.with_name("moved"))"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True)
    assert REFUSED in done.stderr and "PermissionError" in done.stderr


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_demo(as_windows, jobs):
    assert "indoc+qpp" in as_windows("evaluate", "--demo", "-l", "en,el", "-j", jobs)


@pytest.mark.parametrize("build", BUILDS, indirect=True)
def test_each_build_replaces_the_old_thing(as_windows, build):  # noqa: F811
    old = build.hash()
    as_windows(*build.again)
    assert build.hash() != old and not (build.folder / ".building").exists()


def test_setup_a_new_language_and_clean(as_windows, home, tmp_path):
    corpus, dump = tmp_path / "corpus.txt", files("workbench.gold") / "demo" / "el.xml"
    corpus.write_text("\n".join(generated.texts(12)), "utf-8")
    setup = ["setup", "-l", "el", "--europarl-url", corpus, "--dump-url", dump, "--min-links", 1]
    for more in ["--articles", 9], ["--force"]:
        assert as_windows(*setup, *more).count("Stored the") == 3
        as_windows("languages", "add", "xx", "--reference", corpus, "--force")
    report = as_windows("evaluate", "-l", "el", "-m", "qpp", "--format", "json", "-j", 2)
    assert json.loads(report)["results"][0]["documents"] == 10
    as_windows("clean", "--force")
    assert not any(home.glob("runs/*"))
