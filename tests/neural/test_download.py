"""The first use of an encoder, against a hub on loopback."""

import json
import os
import socket
import subprocess
import sys
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

COMMIT = "c" * 40
SIZES = {"config.json": 1_000_000, "model.safetensors": 2_000_000, "pytorch_model.bin": 4_000_000}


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


def test_the_size_of_the_needed_files_is_told_though_the_hub_lists_none(encoder, tmp_path):
    program = (
        "from workbench.methods.neural.encoder import model_files; model_files('some/encoder')"
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), MirrorThatListsNoSizes) as hub:
        Thread(target=hub.serve_forever, daemon=True).start()
        done = run_python(["-c", program], hub.server_port, tmp_path)
        hub.shutdown()
    assert "Downloading some/encoder, once: 3 MB" in done.stderr
    assert not done.returncode, done.stderr
    fetched = {file.name for file in tmp_path.glob(f"hub/*/snapshots/{COMMIT}/*")}
    assert fetched == {"config.json", "model.safetensors"}


def test_without_a_network_there_is_one_message(encoder, tmp_path):
    (tmp_path / "text.txt").write_text("Sea ice forms when ocean water freezes.")
    command = ["-m", "workbench", "extract", tmp_path / "text.txt", "-l", "en", "-m", "keybert"]
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        done = run_python(command, refusing.getsockname()[1], tmp_path)
    assert done.returncode and not done.stdout and "Traceback" not in done.stderr
    assert done.stderr.count("Cannot download the encoder") == 1
