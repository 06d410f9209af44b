import errno
import os
import shutil
import signal
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")
# A shell's background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Each test gets an empty cache folder, but the encoder is downloaded only once.
_CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
os.environ.setdefault("HF_HOME", str(_CACHE / "huggingface"))
_BROWSER_FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking "
    "disable-component-update disable-sync"
)


def skip_or_fail(reason):
    """What a user's machine may lack is required in CI."""
    if os.environ.get("WORKBENCH_TEST_REQUIRE_ALL"):
        pytest.fail(reason)
    pytest.skip(reason, allow_module_level=True)


def require(*modules):
    """Skips the test, or the whole file, without a package that `make test` leaves out."""
    for module in modules:
        if not find_spec(module):
            skip_or_fail(f"needs {module}, which `make test-all` installs")


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("WORKBENCH_TEST_DATA"):
        skip_or_fail("WORKBENCH_TEST_DATA does not name a folder with the real data")
    return Path(os.environ["WORKBENCH_TEST_DATA"])


def _cached(model):
    from workbench import WorkbenchError
    from workbench.methods.neural.encoder import encoder_version

    require("sentence_transformers")
    try:
        encoder_version(model)
    except WorkbenchError as error:
        skip_or_fail(str(error))
    return model


@pytest.fixture(scope="session")
def encoder():
    """The name of the default encoder, which is then in the cache."""
    from workbench.methods.neural.encoder import DEFAULT_ENCODER

    return _cached(DEFAULT_ENCODER)


@pytest.fixture(scope="session")
def t5():
    """The name of a small encoder-decoder, which is then in the cache."""
    return _cached("google-t5/t5-small")


@pytest.fixture
def tagger():
    if not find_spec("en_core_web_sm"):
        skip_or_fail("needs the spaCy model en_core_web_sm")


@contextmanager
def chromium():
    from selenium import webdriver

    binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (binary and driver):
        skip_or_fail("chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in _BROWSER_FLAGS.split() + ["no-sandbox"] * is_root:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as started:
        yield started


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty workspace, so that no test touches the user's."""
    monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("COLUMNS", "80")
    return tmp_path / "home"


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command line in this process: cli("extract", path, "-l", "en")."""

    def invoke(*arguments, status=0):
        from workbench.cli.main import run

        with pytest.raises(SystemExit) as stopped:
            run([str(argument) for argument in arguments])
        outcome = Outcome(stopped.value.code or 0, *capsys.readouterr())
        assert outcome.status == status, outcome.err
        return outcome

    return invoke


@pytest.fixture
def read_only(home):
    """A context in which the workspace refuses every change, even to root."""
    is_on = False

    def refuse(event, arguments):
        if not is_on or event not in ("open", "os.mkdir", "os.remove", "os.rename", "os.rmdir"):
            return
        path = str(arguments[0])
        # shutil.rmtree removes files by their bare names.
        is_inside = path.startswith(str(home)) or (event != "open" and os.sep not in path)
        if is_inside and (event != "open" or arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            raise OSError(errno.EROFS, "Read-only file system", path)

    @contextmanager
    def context():
        nonlocal is_on
        is_on = True
        try:
            yield
        finally:
            is_on = False

    sys.addaudithook(refuse)
    return context
