"""A server of the chat API on loopback, whose answers and faults a test chooses."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKENS = {"prompt_tokens": 100, "completion_tokens": 10}


@dataclass
class Response:
    status: int
    body: object  # text, or JSON values
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", usage=TOKENS, **more):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return Response(200, {"choices": [choice], "usage": usage, **more})


def listing(*phrases, **more):
    return completion(json.dumps({"keyphrases": phrases}), **more)


def error(status, message="It failed", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Response(status, {"error": {"message": message}}, headers)


def last_word(body):
    """In `tests.scoring.document`, that is the gold."""
    return body["messages"][-1]["content"].split()[-1]


class ChatServer(ThreadingHTTPServer):
    """`respond` takes a request's body. If it returns None, the answer is the text's last word."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.respond = lambda body: None
        self.bodies, self.headers, self.paths = [], [], []
        self.released = threading.Event()  # ends the requests that hang

    def hang(self):
        self.released.wait()

    def take(self):
        """The last words of the texts that were asked about since the last call, sorted."""
        bodies, self.bodies = self.bodies, []
        return sorted(map(last_word, bodies))

    def script(self, **responses):
        """For a text's last word, its first responses in order. Later ones are normal."""
        queues = {word: iter(replies) for word, replies in responses.items()}
        self.respond = lambda body: next(queues.get(last_word(body), iter(())), None)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.server.headers.append(self.headers)
        self.server.paths.append(self.path)
        response = self.server.respond(body) or listing(last_word(body))
        text = response.body if isinstance(response.body, str) else json.dumps(response.body)
        with suppress(OSError):  # the client has given up
            self.send_response(response.status)
            headers = {"Content-Type": "application/json", "Content-Length": len(text.encode())}
            for name, value in (headers | response.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass
