"""The first use of an encoder, against a hub on loopback."""

import json
import os
import socket
import subprocess
import sys
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

COMMIT = "c" * 40
SETTINGS = {"config.json": 1_000_000, "modules.json": 10, "sentence_bert_config.json": 20}
SIZES = SETTINGS | {"model.safetensors": 2_000_000, "pytorch_model.bin": 4_000_000}
PROGRAM = "from workbench.methods.neural.encoder import model_files; model_files('some/encoder')"


class MirrorThatListsNoSizes(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.partition("?")[0].rpartition("/")[2]
        if "/tree/" in self.path:
            listing = [{"type": "file", "path": e, "size": SIZES[e], "oid": e} for e in SIZES]
        else:
            files = [{"rfilename": file} for file in SIZES]
            listing = {"id": "some/encoder", "sha": COMMIT, "siblings": files}
        body = bytes(SIZES[name]) if name in SIZES else json.dumps(listing).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())


def run_python(arguments, port, cache):
    address = f"http://127.0.0.1:{port}"
    settings = {"HF_HOME": str(cache), "HF_ENDPOINT": address, "NO_PROXY": "127.0.0.1"}
    inherited = {name: value for name, value in os.environ.items() if "HF_" not in name}
    return subprocess.run(
        [sys.executable, *arguments], env=inherited | settings, capture_output=True, text=True
    )


@pytest.fixture
def hub(encoder):
    """Its port."""
    with ThreadingHTTPServer(("127.0.0.1", 0), MirrorThatListsNoSizes) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


@pytest.fixture
def no_hub():
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        yield refusing.getsockname()[1]


def fetched(cache):
    return {file.name for file in cache.glob(f"hub/*/snapshots/{COMMIT}/*")}


def test_the_size_of_the_needed_files_is_told_though_the_hub_lists_none(hub, no_hub, tmp_path):
    done = run_python(["-c", PROGRAM], hub, tmp_path)

    assert "Downloading some/encoder, once: 3 MB" in done.stderr
    assert not done.returncode, done.stderr
    assert fetched(tmp_path) == {*SETTINGS, "model.safetensors"}
    assert not run_python(["-c", PROGRAM], no_hub, tmp_path).returncode


@pytest.mark.parametrize("lost", ["modules.json", "sentence_bert_config.json"])
@pytest.mark.parametrize("has_listing", [True, False])
def test_a_partly_cached_encoder_is_completed_or_refused(hub, no_hub, tmp_path, lost, has_listing):
    run_python(["-c", PROGRAM], hub, tmp_path)
    next(tmp_path.glob(f"hub/*/snapshots/*/{lost}")).unlink()
    if not has_listing:  # as when transformers has filled the cache
        next(tmp_path.glob("hub/*/trees/*.json")).unlink()

    assert "Connect once" in run_python(["-c", PROGRAM], no_hub, tmp_path).stderr
    assert not run_python(["-c", PROGRAM], hub, tmp_path).returncode
    assert fetched(tmp_path) == {*SETTINGS, "model.safetensors"}


def test_without_a_network_there_is_one_message(encoder, no_hub, tmp_path):
    (tmp_path / "text.txt").write_text("Sea ice forms when ocean water freezes.")
    command = ["-m", "workbench", "extract", tmp_path / "text.txt", "-l", "en", "-m", "keybert"]
    done = run_python(command, no_hub, tmp_path)
    assert done.returncode and not done.stdout and "Traceback" not in done.stderr
    assert done.stderr.count("Cannot download the encoder") == 1
