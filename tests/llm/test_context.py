"""Servers that cut a request to fit their context, and servers that only seem to."""

import json
from dataclasses import dataclass, field

import pytest

from tests.llm.server import error, last_word, listing
from tests.scoring import store
from workbench import Workbench
from workbench.goldset.model import GoldDocument
from workbench.methods.llm.client import ReplyStore
from workbench.methods.llm.server import Reply

LLM = "llm:model=m"
ENGLISH, GREEK, CHINESE = "barn owls hunting ", "κουκουβάγιες κυνηγούν ", "仓鸮捕食田鼠"


@dataclass
class Ollama:
    """Drops the oldest messages and then the last one's start, and counts what is left."""

    context: int
    bytes_a_token: float = 4
    keeps: float = 1  # of the context, for a message that is too long
    cut: set = field(default_factory=set)

    def __call__(self, body):
        sizes = [int(len(m["content"].encode()) / self.bytes_a_token) + 4 for m in body["messages"]]
        if sum(sizes) > self.context and not is_probe(body):
            self.cut.add(last_word(body))
        while len(sizes) > 1 and sum(sizes) > self.context:
            del sizes[0]
        read = sum(sizes) if sum(sizes) <= self.context else int(self.context * self.keeps)
        return listing(last_word(body), usage={"prompt_tokens": read, "completion_tokens": 10})


def is_probe(body):
    return body["max_tokens"] == 16


def text(number, size, filler=ENGLISH, split="test"):
    """Of about so many bytes. Its last word is its gold."""
    words = filler * (size // len(filler.encode())) + f" word{number}"
    return GoldDocument(f"word{number}", "en", "", words, (f"word{number}",), split=split)


def store_with_examples(home, example_size, sizes):
    examples = [text(90 + n, example_size, f"tree{n} leaves ", "train") for n in range(3)]
    store(home, [*examples, *(text(n, size) for n, size in enumerate(sizes))])


def failed(method=LLM):
    errors = Workbench().evaluate(methods=method, k=1).per_document().set_index("id")["error"]
    causes = {name: cause for name, cause in errors.dropna().items() if cause}
    assert all("OLLAMA_CONTEXT_LENGTH" in cause for cause in causes.values())
    return set(causes)


def asked(server):
    server.bodies = [body for body in server.bodies if not is_probe(body)]
    return set(server.take())


@pytest.mark.parametrize(
    ("filler", "ollama"),
    [
        (ENGLISH, Ollama(4096)),
        (ENGLISH, Ollama(4096, keeps=0.5005)),
        (ENGLISH, Ollama(3000, 5)),
        (GREEK, Ollama(2048, 8)),
        (CHINESE, Ollama(8192, 2.2)),
        (CHINESE, Ollama(4096, 1.2)),
    ],
)
def test_a_cut_text_is_a_failure_and_is_asked_again(server, home, filler, ollama):
    fitting = ollama.context * ollama.bytes_a_token
    shares = [0.1, 0.6, 0.92, 1.01, 1.2, 5]
    store(home, [text(n, int(share * fitting), filler) for n, share in enumerate(shares)])
    server.respond = ollama

    assert failed() == ollama.cut == {"word3", "word4", "word5"}
    assert len(list(home.glob("replies/*/*.json"))) == 3
    server.take()
    server.respond = Ollama(10**6, ollama.bytes_a_token)
    assert failed() == set() and asked(server) == ollama.cut


@pytest.mark.parametrize("context", [4096, 5000])
@pytest.mark.parametrize("example_size", [300, 4000])
def test_a_request_that_loses_one_example_is_a_failure(server, home, context, example_size):
    store_with_examples(home, example_size, range(1000, 20_000, 1500))
    server.respond = ollama = Ollama(context)

    assert failed(f"{LLM}:examples=3") == ollama.cut
    assert 0 < len(ollama.cut) < 13


@pytest.mark.parametrize("examples", [0, 3])
def test_cut_replies_that_version_0_2_stored_are_not_reused(server, home, monkeypatch, examples):
    store_with_examples(home, 500, [200, 5000, 11_000, 15_000, 17_000, 60_000])
    server.respond = ollama = Ollama(4096)
    with monkeypatch.context() as unchecked:
        unchecked.setattr("workbench.methods.llm.client.may_be_cut", lambda *_: False)
        failed(f"{LLM}:examples={examples}")
    for path in home.glob("replies/*/*.json"):
        reply = json.loads(path.read_text())
        path.write_text(json.dumps({name: reply[name] for name in reply.keys() - {"read_all"}}))
    server.take()
    server.respond = Ollama(10**6)

    assert failed(f"{LLM}:examples={examples}") == set()
    # With examples, word1 has nearly 2,048 tokens, so it too may have lost one.
    assert asked(server) - {"word1"} == ollama.cut >= {"word4", "word5"}


def test_a_hosted_servers_old_replies_with_examples_are_not_paid_for_again(tmp_path):
    request = {"messages": [{"content": ENGLISH * 400}] * 2}
    reply = Reply('["owls"]', "stop", "", (3600, 10))
    own, hosted = ReplyStore(tmp_path, is_hosted=False), ReplyStore(tmp_path, is_hosted=True)
    own.add(request, reply)

    assert (own.get(request), hosted.get(request)) == (None, reply)


@pytest.mark.parametrize(("filler", "bytes_a_token"), [(ENGLISH, 5.5), (GREEK, 11), (CHINESE, 6)])
def test_many_bytes_a_token_raise_no_doubt(server, home, filler, bytes_a_token):
    store(home, [text(n, size, filler) for n, size in enumerate([9000, 30_000, 70_000])])
    server.respond = Ollama(10**6, bytes_a_token)

    assert failed() == set() and len(server.bodies) == 3


def test_one_probe_clears_a_server_and_is_on_the_bill(server, home, caplog):
    store_with_examples(home, 5000, range(1000, 3000, 200))
    server.respond = Ollama(10**6)

    assert failed(f"{LLM}:examples=3") == failed(f"{LLM}:examples=3") == set()
    assert len(server.bodies) == 10 + 1 and "New replies: 11," in caplog.text


@pytest.mark.parametrize("refuses", [False, True])
def test_a_whole_request_with_a_round_count_is_no_failure(server, home, refuses):
    def respond(body):
        if is_probe(body) and refuses:
            return error(400, "This model's maximum context length is 8192 tokens")
        usage = {"prompt_tokens": 16_000 if is_probe(body) else 4096, "completion_tokens": 10}
        return listing(last_word(body), usage=usage)

    store(home, [text(0, 16_000)])
    server.respond = respond

    assert failed() == failed() == set() and len(server.bodies) == 2


@pytest.mark.parametrize(
    "usage",
    [
        {"prompt_tokens": 5100, "prompt_tokens_details": {"cached_tokens": 5000}},
        {"prompt_tokens": 5100, "cache_read_input_tokens": 5000, "total_tokens": 5110},
        {"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 5000}},
        {"prompt_tokens": 0, "cache_read_input_tokens": 5000, "cache_creation_input_tokens": 100},
        {"prompt_tokens": 3000, "cached_tokens": 2100, "total_tokens": 5110},
    ],
)
def test_cached_tokens_count_once_wherever_the_server_puts_them(server, home, usage):
    store(home, [text(0, 20_000)])
    server.respond = lambda body: listing("word0", usage=usage | {"completion_tokens": 10})

    (result,) = Workbench().evaluate(methods=LLM, k=1).results

    assert (result.failures, result.input_tokens, result.output_tokens) == (0, 5100, 10)
    assert len(server.bodies) == 1
