"""Loopback servers that inject faults: a proxy in front of a wiki, and a host of files."""

import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import requests

from tests.live.mediawiki import LAG_HEADER


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def reply(self, status, body=b"", headers=(), cut=None):
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {**dict(headers), "Content-Length": len(body)}.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body[:cut])


class Proxy(Handler):
    """Serves /LANG/api.php. `faults` has a name or a function for the nth request."""

    def do_GET(self):
        server, (_, lang, rest) = self.server, self.path.split("/", 2)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.log.append(self.path + body.decode())
        server.agents.add(self.headers["User-Agent"])
        fault = server.faults.get(len(server.log))
        if callable(fault):
            return fault()
        if fault in (429, 503):
            return self.reply(fault, headers={"Retry-After": int(fault == 429)})
        headers = {"Content-Type": self.headers["Content-Type"], **server.extra_headers}
        headers[LAG_HEADER] = "9" if fault == "lag" else "0"
        url = server.wikis[lang].api + rest.removeprefix("api.php")
        answer = requests.request(self.command, url, data=body, headers=headers, timeout=60)
        passed = {
            name: "0" if name == "Retry-After" else value
            for name, value in answer.headers.items()
            if name in ("Content-Type", "X-Database-Lag", "Retry-After")
        }
        cut = len(answer.content) // 2 if fault == "cut" else None
        return self.reply(answer.status_code, answer.content, passed, cut)

    do_POST = do_GET


class Files(Handler):
    """Serves `files` by name. A download ends at `cuts[name]` once, and then `stalls` or not."""

    def do_GET(self):
        server, name = self.server, self.path.lstrip("/")
        if name not in server.files:
            return self.reply(404)
        content, wanted = server.files[name], re.match(r"bytes=(\d+)-", self.headers["Range"] or "")
        start = int(wanted[1]) if wanted else 0
        headers = {"ETag": hash(content)}
        if self.command == "HEAD":
            return self.reply(200, content, headers)
        server.log.append((name, start))
        if wanted:
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
        cut = server.cuts.pop(name, None)
        self.reply(206 if wanted else 200, content[start:], headers, cut)
        return cut and server.stalls and server.stalls.wait()

    do_HEAD = do_GET


@contextmanager
def serving(handler, **state):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        vars(server).update(state, log=[], url=f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
