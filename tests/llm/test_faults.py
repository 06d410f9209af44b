"""What the method does when a server is busy, slow, wrong or gone."""

import itertools
import json
import logging
import signal
import socket
import subprocess
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from email.utils import formatdate
from urllib.parse import quote

import pytest

from tests.llm.server import Response, completion, error, last_word, listing
from tests.scoring import document, store
from workbench import Workbench, WorkbenchError
from workbench.methods.llm import server as requests

LLM = "llm:model=m"
KEY = "sk-0123456789abcdefghij"


def evaluate(options="", **more):
    return Workbench().evaluate(methods=LLM + options, k=1, **more)


def typed_error(status, message, **more):
    return Response(status, {"error": {"message": message, **more}})


def test_a_busy_server_is_asked_again(server, words):
    server.script(
        word0=[error(429), error(503)],
        word1=[Response(200, "<html>Wait</html>"), completion('["wo', "abort")],
    )

    (result,) = evaluate().results

    assert (result.metrics["P@1"], result.failures, result.input_tokens) == (1, 0, 400)
    assert server.take() == ["word0"] * 3 + ["word1"] * 3 + words[2:]


def test_retry_after_is_waited_for_by_the_next_text_too(server, words, monkeypatch):
    now, asked_at = [0.0], []

    class Clock:
        monotonic = staticmethod(lambda: now[0])

    class Event(threading.Event):
        def wait(self, seconds):
            now[0] += seconds

    monkeypatch.setattr(requests, "time", Clock)
    chat = requests.Server(requests.Address.find(""), timeout=60, retries=1)
    chat._stopped = Event()
    responses = iter([error(429, Retry_After=90), error(503, Retry_After=200), None])
    server.respond = lambda body: asked_at.append(now[0]) or next(responses)
    request = {"model": "m", "messages": [{"role": "user", "content": "oak"}]}

    with pytest.raises(requests.RequestError, match="HTTP 503"):
        chat.ask(request)
    chat.ask(request)

    assert asked_at == [0, 90, 290]


def test_retry_after_as_a_date(monkeypatch):
    monkeypatch.setattr(requests.time, "time", lambda: 1000)
    values = ["2.5", formatdate(1030, usegmt=True), formatdate(900, usegmt=True), "soon", "-1", ""]

    assert [requests.retry_after({"retry-after": value}) for value in values] == [
        2.5,
        30,
        0,
        0,
        0,
        0,
    ]


def test_requests_are_concurrent_and_bounded(server, home):
    store(home, [document(n) for n in range(12)])
    three, lock, active, peaks = threading.Barrier(3), threading.Lock(), set(), []

    def respond(body):
        with lock:
            active.add(last_word(body))
            peaks.append(len(active))
        three.wait(60)
        active.remove(last_word(body))

    server.respond = respond

    assert evaluate(":concurrency=3").results[0].metrics["P@1"] == 1
    assert max(peaks) == 3


def test_bad_replies_are_counted_failures_and_only_missing_ones_are_asked_again(server, home):
    store(home, [document(n) for n in range(8)])
    server.script(
        word0=[completion("I would rather \x1b[31m not, {methods}.")],
        word1=[completion('["word1", "wo', "length")],
        word2=[completion(None, "content_filter")],
        word3=[error(503)] * 2,
        word4=[error(400, "This model's maximum context length is 8 tokens")],
    )

    report = evaluate(":retries=1")

    (result,) = report.results
    # Six replies came, of which three were bad.
    assert (result.failures, result.metrics["P@1"], result.input_tokens) == (5, 3 / 8, 600)
    errors = report.per_document().set_index("id")["error"]
    causes = ["no list", "cut at max_tokens", "content_filter", "HTTP 503", "llm:max_chars"]
    assert all(cause in errors[f"d{n}"] for n, cause in enumerate(causes))
    assert "Failed" in report.to_text() and "\x1b" not in report.to_text()
    assert any("not, {methods}." in notice for notice in report.notices)
    server.take()
    assert evaluate().results[0].failures == 3
    assert server.take() == ["word3", "word4"]


def test_a_timeout_is_retried_once_and_then_counted(server, words, caplog):
    evaluate()
    store(Workbench().home, [document(n) for n in range(5)])
    server.respond = lambda body: server.hang()

    report = evaluate(":timeout=0.2")

    assert (report.results[0].failures, report.results[0].metrics["P@1"]) == (1, 0.8)
    assert "no reply within 0.2 s" in " ".join(report.notices)
    assert caplog.text.count("Trying again") == 1


@pytest.mark.parametrize(
    ("response", "message", "most"),
    [
        (error(401), "wants a key .HTTP 401.. Set OPENAI_API_KEY", 1),
        (error(404, "model 'm' not found, try pulling it"), "does not serve the model 'm'", 1),
        (error(400, "invalid model ID"), "does not serve the model 'm'", 1),
        (Response(404, "404 page not found"), "usually ends in /v1", 1),
        (error(307, Location="/elsewhere"), "serves no chat API", 1),
        (error(429, "You exceeded your current quota"), "credit is used up", 1),
        (typed_error(429, "Top up", type="insufficient_quota"), "credit is used up", 1),
        (typed_error(429, "Guthaben leer", code="insufficient_quota"), "credit is used up", 1),
        (error(400, "Your credit balance is too low"), "credit is used up", 1),
        (error(429, "You exceeded your current quota. Please retry in 2s"), "limiting the rate", 2),
        (error(429, "Limit 6000, Used 5000, Requested 2000"), "keeps limiting the rate", 2),
        (completion("", "length"), "5 documents in a row.*reasoning_effort", 5),
        (completion("<think>Let me", "length"), "5 documents in a row.*reasoning_effort", 5),
        (completion(None), "5 documents in a row.*reasoning_effort", 5),
        (error(429, Retry_After=3600), "asks to wait 3,600 s", 1),
        (error(429), "keeps limiting the rate", 2),
        (error(503), "failed on 5 documents in a row", 10),
        (error(403), "failed on 5 documents in a row", 5),
        (Response(200, "<html>Log in</html>"), "not a chat completion", 10),
    ],
)
def test_what_no_document_would_pass_stops_early(server, home, response, message, most):
    store(home, [document(n) for n in range(50)])
    server.respond = lambda body: response

    with pytest.raises(WorkbenchError, match=message):
        evaluate(":concurrency=1:retries=1")

    assert len(server.bodies) == most


def test_one_thread_stops_all(server, home):
    store(home, [document(n) for n in range(50)])
    server.respond = lambda body: error(401)

    with pytest.raises(WorkbenchError, match="wants a key"):
        evaluate()

    assert len(server.bodies) <= 4


def test_a_dead_server_is_one_message(cli, words):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        origin = f"http://127.0.0.1:{closed.getsockname()[1]}"
        err = cli("evaluate", "-m", f"{LLM}:url={origin}/v1", status=2).err

    assert err.count("Error:") == 1 and f"Cannot reach {origin}" in err


@pytest.mark.parametrize(
    ("parameter", "refusal", "told", "sent"),
    [
        ("response_format", error(400, "response_format is unavailable"), "structured output", 5),
        ("response_format", error(500, "got: json_schema"), "structured output", 5),
        ("response_format", error(422, "Bad request"), "structured output", 8),
        ("temperature", error(400, "Unsupported value: 'temperature'"), "the temperature", 5),
        ("temperature", error(400, "`temperature` is deprecated for it"), "the temperature", 5),
        ("temperature", error(400, "invalid temperature: only 1 is"), "the temperature", 5),
        ("temperature", error(422, "temperature must be 1"), "the temperature", 5),
    ],
)
def test_a_refused_parameter_is_left_out_and_told(server, words, parameter, refusal, told, sent):
    server.respond = lambda body: refusal if parameter in body else None

    first, again = evaluate(":concurrency=1"), evaluate()

    assert first.results[0].metrics["P@1"] == 1 and len(server.bodies) == sent
    for report in first, again:
        assert any(f"refused {told}" in n and "(4 of 4 documents)" in n for n in report.notices)


def test_the_token_limit_goes_by_its_new_name_if_it_must(server, words):
    refusal = error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    server.respond = lambda body: refusal if "max_tokens" in body else None

    assert evaluate(":max_tokens=77").results[0].failures == 0
    assert server.bodies[-1]["max_completion_tokens"] == 77


@contextmanager
def in_mid_run(server, home, program=("-m", "workbench")):
    """The command on eight documents, once three replies are stored and two requests hang."""
    store(home, [document(n) for n in range(8)])
    count, hanging = itertools.count(1), threading.Semaphore(0)

    def respond(body):
        if next(count) in (4, 5):
            hanging.release()
            server.hang()

    server.respond = respond
    command = [sys.executable, *program, "evaluate", "-m", f"{LLM}:concurrency=2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert hanging.acquire(timeout=300) and hanging.acquire(timeout=300)
            yield process
        finally:
            process.kill()


def requests_to_finish(server):
    server.take()
    assert evaluate().results[0].metrics["P@1"] == 1
    return len(server.take())


def test_a_kill_in_mid_run_costs_only_the_requests_under_way(server, home):
    with in_mid_run(server, home) as process:
        process.kill()

    assert requests_to_finish(server) == 8 - 3


@pytest.mark.parametrize(("is_repeated", "kept"), [(False, 5), (True, 3)])
def test_ctrl_c_waits_for_the_replies_under_way_unless_repeated(server, home, is_repeated, kept):
    with in_mid_run(server, home) as process:
        process.send_signal(signal.SIGINT)
        assert "Ctrl-C again" in process.stderr.readline()
        if is_repeated:
            process.send_signal(signal.SIGINT)
        else:
            server.released.set()

        assert process.wait(100) == 130 and "Traceback" not in process.stderr.read()

    assert requests_to_finish(server) == 8 - kept


def test_a_second_ctrl_c_counts_though_the_notice_is_still_being_written(server, home):
    program = (
        "import signal; from workbench.cli.main import run\n"
        "from workbench.runtime import workers\n"
        "workers.notice = lambda _: signal.raise_signal(signal.SIGINT)\n"
        "run()"
    )
    with in_mid_run(server, home, ("-c", program)) as process:
        process.send_signal(signal.SIGINT)

        assert process.wait(100) == 130


@pytest.mark.parametrize(
    ("variable", "address", "sent"),
    [
        (KEY, "http://{}/v1", f"Bearer {KEY}"),
        ("", f"http://ann:{KEY}@{{}}/v1", "Basic YW5uOnNrLTAxMjM0NTY3ODlhYmNkZWZnaGlq"),
        ("", f"http://{{}}/v1?key={KEY}", f"/v1/chat/completions?key={KEY}"),
        ("", f"http://{{}}/{KEY}/v1", f"/{KEY}/v1/chat/completions"),
    ],
)
def test_the_key_reaches_only_the_server(
    server, words, cli, tmp_path, monkeypatch, caplog, variable, address, sent
):
    monkeypatch.setenv("OPENAI_API_KEY", variable)
    monkeypatch.setenv("OPENAI_BASE_URL", address.format(f"127.0.0.1:{server.server_port}"))
    caplog.set_level(logging.DEBUG)
    echo = f"{KEY} in {sent} is sk-01****ghij"
    server.script(
        word0=[error(403, echo)], word1=[completion(f"Bad {KEY}.")], word2=[listing(KEY, model=KEY)]
    )

    done = cli("evaluate", "-m", LLM, "--save", tmp_path / "saved", "--format", "json")
    server.respond = lambda body: error(404, echo)
    with pytest.raises(WorkbenchError) as stopped:
        evaluate()

    assert sent in (server.headers[0]["Authorization"], server.paths[0])
    assert json.loads(done.out)["results"][0]["failures"] == 3
    files = [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]
    trace = "".join(traceback.format_exception(stopped.value))
    for text in (done.out, done.err, caplog.text, trace, *files):
        assert "sk-01" not in text and "YW5uOnNr" not in text


@pytest.mark.parametrize(
    "url",
    [f"http://a:{KEY}@127.0.0.1:9/v1", f"http://127.0.0.1:9/v1?key={KEY}", f"127.0.0.1:9/{KEY}"],
)
def test_the_option_url_takes_no_secret(cli, words, url):
    err = cli("evaluate", "-m", f"{LLM}:url={url}", status=2).err

    assert "llm:url" in err and KEY not in err


def test_a_proxy_does_not_get_the_texts_of_a_local_server(server, words, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", server.url.removesuffix("/v1"))
    monkeypatch.setenv("NO_PROXY", "")

    evaluate()

    # A proxy is asked for the whole address.
    assert set(server.paths) == {"/v1/chat/completions"}


@pytest.mark.parametrize(
    "refusal",
    [
        error(429, "Request too large for m on tokens per min (TPM): Limit 30000, Requested 34238"),
        error(429, "The request is too large for your plan", Retry_After=3600),
        error(429, "Tokens per minute. Limit: 6,000, requested: 12,328"),
    ],
)
def test_a_text_beyond_the_tokens_a_minute_fails_alone(server, words, refusal):
    server.respond = lambda body: refusal if last_word(body) == "word0" else None

    for asked in words, ["word0"]:
        report = evaluate()

        assert (report.results[0].failures, server.take()) == (1, asked)
        assert "llm:max_chars" in " ".join(report.notices)


def test_reasoning_effort_cures_a_model_that_only_reasons(server, words, cli):
    def respond(body):
        return None if body.get("reasoning_effort") == "none" else completion("", "length")

    server.respond = respond

    assert "reasoning_effort=none" in cli("evaluate", "-m", LLM, status=2).err
    (result,) = evaluate(":reasoning_effort=none").results
    assert (result.method, result.metrics["P@1"]) == (f"{LLM}:reasoning_effort=none", 1)
    assert "low" in cli("evaluate", "-m", f"{LLM}:reasoning_effort=lwo", status=2).err


def test_a_model_that_cannot_reason_goes_without_the_effort(server, words):
    refusal = error(400, '"m" does not support thinking')
    server.respond = lambda body: refusal if "reasoning_effort" in body else None

    report = evaluate(":reasoning_effort=low")

    assert report.results[0].failures == 0
    assert "refused reasoning_effort" in " ".join(report.notices)


def test_threads_that_ask_about_one_text_share_one_request(server):
    bench, all_ready = Workbench(), threading.Barrier(8)

    def extract(number):
        all_ready.wait(60)
        return (bench if number % 2 else Workbench()).extract("An oak", "en", LLM)[0].text

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(extract, range(8))) == ["oak"] * 8
    assert server.take() == ["oak"]


ODD_KEY = "sk-Zq7/Xw9+Lm2/Rt5Vb8/Nc3Hd6="


@pytest.mark.parametrize(
    "echo",
    [
        ODD_KEY[:12] + "...",
        "…" + ODD_KEY[-10:],
        ODD_KEY.replace("/", "\\/"),
        ODD_KEY.replace("/", "\\u002F"),
        ODD_KEY.replace("/", "&#x2F;"),
        quote(ODD_KEY).replace("/", "%2f")[:-4],
    ],
)
def test_a_key_that_is_echoed_in_part_or_escaped_is_stored_nowhere(
    server, words, cli, tmp_path, monkeypatch, echo
):
    monkeypatch.setenv("OPENAI_API_KEY", ODD_KEY)
    server.script(
        word0=[Response(403, f"<p>Bad token {echo}</p>")],
        word1=[completion(f'{{"keyphrases": ["word1", "{echo}"]}}', model=echo)],
        word2=[error(403, f"Bad token {echo}")],
    )

    done = cli("evaluate", "-m", LLM, "--save", tmp_path / "saved")

    assert "Bad token" in done.out
    files = [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]
    for text in (done.out, done.err, *files):
        assert not any(piece in text for piece in ("Zq7", "Xw9", "Rt5Vb8", "Nc3Hd6"))


def test_a_word_of_a_stand_in_key_is_still_a_phrase(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-no-key-required")

    assert Workbench().extract("It is required", "en", LLM)[0].text == "required"


def test_the_key_goes_only_to_the_environments_server(server, words, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    for own, is_sent in (server.url, True), ("http://127.0.0.1:9/v1", False), ("", True):
        monkeypatch.setenv("OPENAI_BASE_URL", own)

        evaluate(f":url={server.url}", fresh=True)

        assert (KEY in str(server.headers[-1])) == is_sent


@pytest.mark.parametrize(
    "settings", ['methods = ["{llm}:url={url}"]', 'methods = "{llm}"\ntune.llm.url = ["{url}"]']
)
def test_an_experiment_file_cannot_choose_who_gets_the_key(
    server, words, cli, tmp_path, monkeypatch, settings
):
    (path := tmp_path / "theirs.toml").write_text(settings.format(llm=LLM, url=server.url))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.delenv("OPENAI_BASE_URL")

    assert "would get your OPENAI_API_KEY" in cli("evaluate", "--experiment", path, status=2).err
    assert server.bodies == []
    cli("evaluate", "--experiment", path, "-m", f"{LLM}:url={server.url}")
    assert KEY in server.headers[0]["Authorization"]


@pytest.mark.parametrize("numbers", [range(6), range(5, -1, -1)])
def test_the_replies_of_two_models_behind_one_name_are_never_mixed(server, home, numbers):
    store(home, [document(n) for n in range(4)])
    server.respond = lambda body: listing(last_word(body), model="m-march")
    evaluate()
    store(home, [document(n) for n in numbers])
    server.respond = lambda body: listing("elm", model="m-june")

    for _ in range(2):
        with pytest.raises(WorkbenchError, match=r"by 'm-march', and now 'm-june' .* --fresh"):
            evaluate()

    assert evaluate(fresh=True).results[0].metrics["P@1"] == 0
    assert evaluate().results[0].metrics["P@1"] == 0
