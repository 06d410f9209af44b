"""What is asked, what is paid for, and what a report then says."""

import json
import shlex
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.llm.server import completion, error, last_word, listing
from tests.scoring import document, store
from workbench import Workbench, WorkbenchError
from workbench.evaluation.splits import fold_number

LLM = "llm:model=llama3:8b"


def evaluate(options="", **more):
    return Workbench().evaluate(methods=LLM + options, k=1, **more)


def examples_in(body):
    answers = (message["content"] for message in body["messages"] if message["role"] == "assistant")
    return [json.loads(answer)["keyphrases"][0] for answer in answers]


def test_extract_asks_in_the_texts_language_and_finds_the_phrases(server):
    server.respond = lambda body: listing("Sininen järvi", "vesistö", "talo")

    found = Workbench().extract("Tuo sininen järvi.", "fi", LLM, top=2)

    assert [(keyphrase.text, keyphrase.score, keyphrase.spans) for keyphrase in found] == [
        ("Sininen järvi", 1, ((4, 17),)),
        ("vesistö", 0.5, ()),
    ]
    (body,) = server.bodies
    assert (body["model"], body["temperature"]) == ("llama3:8b", 0)
    assert body["response_format"]["type"] == "json_schema"
    assert "must be in Finnish" in body["messages"][0]["content"]


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (LLM, "needs a server's address, and assumes none"),
        ("llm", "needs a model's name"),
        (f"{LLM}:url=localhost:11434", "llm:url is not a web address"),
        (f"{LLM}:url=http://127.0.0.1:9:prompt=absent.txt", "absent.txt does not exist"),
        (f"{LLM}:price=1", "as in price=0.15/0.60"),
        (f"{LLM}:concurrency=0", "'llm:concurrency' must be a whole number from 1"),
    ],
)
def test_bad_settings_are_refused_before_a_client_is_made(method, message, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "")
    monkeypatch.setitem(sys.modules, "openai", None)

    with pytest.raises(WorkbenchError, match=message):
        Workbench().extract("Oak.", "en", method)


def test_without_the_extra(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)

    with pytest.raises(WorkbenchError, match=r"\.\[llm\]"):
        Workbench().extract("Oak.", "en", LLM)


def test_other_methods_import_neither_openai_nor_torch(words):
    script = (
        "import sys; from workbench import Workbench\n"
        "print(Workbench().evaluate(methods='firstphrases', jobs=1), Workbench().methods())\n"
        "assert not {'openai', 'torch', 'sentence_transformers'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_a_prompt_is_signed_by_its_content(server, words, tmp_path):
    path = tmp_path / "prompt.txt"
    path.write_text('{phrases} in {language}, as {"keyphrases": []}\n')
    first = evaluate(f":prompt={path}:phrases=3", limit=1).results[0]
    path.write_text("Tags of {text}")
    second = evaluate(f":prompt={path}:phrases=3", limit=1).results[0]
    Workbench().extract("A {language} b", "en", f"{LLM}:prompt={path}")

    one, other, third = (body["messages"][0]["content"] for body in server.bodies)
    assert one.startswith('3 in English, as {"keyphrases": []}\n\nfiller')
    assert other.startswith("Tags of filler") and third == "Tags of A {language} b"
    assert first.metrics == second.metrics and first.signature != second.signature


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_prompt_as_windows_saves_it_asks_the_same(server, tmp_path, encoding):
    (tmp_path / "prompt").write_bytes("Schlüsselwörter:\r\n{text}\r\n".encode(encoding))

    Workbench().extract("Eis", "de", f"{LLM}:prompt={tmp_path / 'prompt'}")

    assert server.bodies[0]["messages"] == [{"role": "user", "content": "Schlüsselwörter:\nEis"}]


def test_a_reply_is_paid_for_once(server, words, cli, monkeypatch):
    first = evaluate()
    assert server.take() == words

    monkeypatch.setenv("OPENAI_API_KEY", "another")
    assert evaluate(":price=1/2:concurrency=2:timeout=9:retries=0").signature == first.signature
    cli("clean", "--force")
    monkeypatch.setattr("workbench.evaluation.runner.package_fingerprint", lambda: "upgraded")
    assert evaluate(seed=1).results[0].metrics == first.results[0].metrics
    assert Workbench().extract("filler0 word0", "en", LLM)[0].text == "word0"
    assert server.take() == []

    lists = list(Workbench().extract_many(["An oak"] * 6 + [" "], "en", LLM))
    assert [len(listed) for listed in lists] == [1] * 6 + [0] and server.take() == ["oak"]


def test_fresh_asks_again_only_about_its_own_texts(server, words, cli, home):
    Workbench().extract("An oak", "en", LLM)
    first = evaluate()
    server.take()
    server.script(word0=[listing("elm")])

    second = evaluate(fresh=True)
    Workbench().extract("An oak", "en", LLM)

    assert server.take() == words
    assert second.results[0].metrics["P@1"] == 0.75 and second.signature != first.signature
    assert str(home / "replies") in cli("clean", "--only", "replies", "--force").out
    evaluate()
    assert server.take() == words


def test_a_damaged_reply_is_asked_for_again(server, words, home):
    evaluate()
    server.take()
    next(home.glob("replies/*/*.json")).write_text('{"content": 1')

    assert evaluate().results[0].metrics["P@1"] == 1 and len(server.take()) == 1


def test_the_demo_pays_once_too(server):
    options = {"demo": True, "langs": "fi", "methods": LLM, "limit": 2}
    assert Workbench().estimate_evaluation(**options)[0]["requests"] == 2

    Workbench().evaluate(**options)
    Workbench().evaluate(**options)

    assert len(server.bodies) == 2


def test_the_report_has_tokens_and_cost_but_no_cpu_time(server, words, tmp_path):
    report = Workbench().evaluate(methods=[f"{LLM}:price=50/1000", "firstphrases"], k=1, jobs=1)
    report.save(tmp_path / "saved")

    for evaluation in report, Workbench().score(tmp_path / "saved"):
        for llm, other in evaluation.to_json()["results"], evaluation.to_json()["overall"]:
            # 400 tokens at 50 a million, and 40 at 1,000.
            assert (llm["input_tokens"], llm["output_tokens"], llm["cost"]) == (400, 40, 0.06)
            assert (llm["method"], llm["cpu_seconds"]) == (LLM, None)
            assert (other["input_tokens"], other["cost"]) == (None, None)
        for text in (
            evaluation.to_text(width=200),
            evaluation.to_markdown(),
            evaluation.to_latex(),
            evaluation.to_html(),
        ):
            assert "Tokens in" in text and "0.0600" in text and "have read Wikipedia" in text
    rerun = Workbench().evaluate(experiment=tmp_path / "saved", jobs=1)
    assert rerun.results[0].cost == 0.06 and server.take() == words


def test_tokens_that_a_server_did_not_count_are_not_guessed(server, words):
    server.script(word0=[listing("word0", usage=None)])

    report = evaluate(":price=1/1")

    assert (report.results[0].input_tokens, report.results[0].cost) == (None, None)
    assert any("did not count" in notice for notice in report.notices)


def test_a_dry_run_tells_what_is_new_and_sends_nothing(server, words, cli, tmp_path):
    (tmp_path / "prompt").write_text("Tag me {text}")
    method = f"{LLM}:prompt={tmp_path / 'prompt'}:price=1000/2000:max_tokens=100"
    Workbench().evaluate(methods=method, limit=1)
    server.take()

    (told,) = json.loads(cli("evaluate", "-m", method, "--dry-run", "--format", "json").out)
    fresh = cli("evaluate", "-m", f"likey,{method}", "--dry-run", "--fresh").out

    # A request has 20 bytes, so 5 tokens, and 5 for its message. Ten phrases are 70.
    assert (told["requests"], told["stored"], told["input_tokens"]) == (3, 1, 30)
    assert (told["output_tokens"], told["output_limit"]) == (210, 300)
    assert (told["cost"], told["cost_at_limit"]) == (0.45, 0.63)
    assert "4 to send, 0 answered" in fresh and "Nothing was sent" in fresh
    assert server.take() == []
    Workbench().evaluate(methods=method)
    assert len(server.take()) == 3
    assert "Add -m llm" in cli("evaluate", "-m", "likey", "--dry-run", status=2).err


def test_a_dry_run_of_extract_counts_equal_texts_once(server, cli, tmp_path):
    path = tmp_path / "texts.csv"
    path.write_text("id,text,lang\na,An oak,en\nb,An oak,en\nc,Iso tammi,fi\n")

    assert "2 to send" in cli("extract", path, "-l", "auto", "-m", LLM, "--dry-run").out
    assert server.take() == []
    cli("extract", path, "-l", "auto", "-m", LLM)
    assert server.take() == ["oak", "tammi"]
    assert Workbench().estimate_extraction(["An oak", "An elm"], "en", LLM)["requests"] == 1
    assert Workbench().estimate_extraction("An elm", "en", LLM)["requests"] == 1


@pytest.mark.parametrize("flags", [[], ["--collection"]])
def test_extract_reports_and_skips_a_text_with_a_bad_reply(server, cli, tmp_path, flags):
    path = tmp_path / "texts.csv"
    path.write_text("id,text\na,An oak\nb,An elm\n")
    server.script(oak=[completion("No.")])

    done = cli("extract", path, "-l", "en", "-m", LLM, "--format", "jsonl", *flags, status=2)

    assert [json.loads(line)["id"] for line in done.out.splitlines()] == ["b"]
    assert "The text 'a' gets no phrases" in done.err and "New replies: 2" in done.err
    with pytest.raises(WorkbenchError, match="no list of phrases"):
        Workbench().extract("An oak", "en", LLM)


def test_a_long_text_is_cut_only_on_request_and_the_report_says_so(server, home):
    store(home, [document(0), document(1, "oak and more")])

    notices = evaluate(":max_chars=13").notices

    assert server.take() == ["a", "word0"]
    assert any("first 13 characters" in notice and "1 of 2" in notice for notice in notices)


def test_examples_come_from_the_train_split_also_for_extract(server, home, cli):
    tests = [document(n, split="test") for n in range(3)]
    copy = replace(tests[0], id="copy", split="train")
    store(home, [*tests, copy, document(5, split="train"), document(6, split="train")])

    report = evaluate(":examples=2")

    assert {frozenset(examples_in(body)) for body in server.bodies} == {
        frozenset({"word5", "word6"})
    }
    assert server.take() == ["word0", "word1", "word2"]
    assert any("Examples from 'set' for en (split: train)" in notice for notice in report.notices)
    assert (report.results[0].learned_from, report.results[0].training_documents) == ("this set", 2)
    with pytest.raises(WorkbenchError, match=r"examples=3 needs as many .* there are 2"):
        evaluate(":examples=3")
    with pytest.raises(WorkbenchError, match="workbench train -l en -m llm:examples=3"):
        Workbench().extract("An oak", "en", f"{LLM}:examples=3")

    assert "Say how many" in cli("train", "-m", "llm", status=2).err
    cli("train", "-m", "llm:examples=3")
    for text in "An oak", "filler5 word5":
        Workbench().extract(text, "en", f"{LLM}:examples=3")
    shown = [sorted(examples_in(body)) for body in server.bodies]
    assert shown == [["word0", "word5", "word6"], ["word0", "word6"]]
    with pytest.raises(WorkbenchError, match="holds only 3"):
        Workbench().extract("An oak", "en", f"{LLM}:examples=4")


def test_in_cross_validation_no_document_sees_an_example_of_its_own_fold(server, home, cli):
    store(home, [document(n) for n in range(15)])
    exported = map(json.loads, cli("gold", "export", "set", "-l", "en", "--folds").out.splitlines())
    folds = {record["keyphrases"][0]: record["fold"] for record in exported}

    evaluate(":examples=4")
    Workbench().inspect("d3", methods=f"{LLM}:examples=4")

    assert len(server.bodies) == 15
    for body in server.bodies:
        shown = [folds[phrase] for phrase in examples_in(body)]
        assert len(shown) == 4 and folds[last_word(body)] not in shown


def test_the_commands_of_a_row_show_the_same_examples(server, home, cli, tmp_path):
    store(home, [document(n) for n in range(15)])
    extractor = evaluate(":examples=4").results[0].extractors[0]
    asked = next(d for d in Workbench().gold().documents if fold_number(d, 0) == extractor.fold)
    (tmp_path / "a.txt").write_text(asked.text)

    for command in extractor.commands:
        out = cli(
            *shlex.split(command.replace("FILE", shlex.quote(str(tmp_path / "a.txt"))))[1:]
        ).out

    # The very same request, so its stored reply serves.
    assert asked.keyphrases[0] in out and len(server.bodies) == 15


def test_stemmed_gold_makes_no_examples(server, home):
    store(home, [document(n, stemmed=True) for n in range(9)])

    with pytest.raises(WorkbenchError, match="comes stemmed"):
        evaluate(":examples=1")


def test_the_number_of_examples_can_be_tuned_and_the_dry_run_foresees_it(server, home):
    splits = ["train"] * 2 + ["dev"] * 3 + ["test"] * 4
    store(home, [document(n, split=split) for n, split in enumerate(splits)])
    server.respond = lambda body: None if examples_in(body) else listing("elm")
    options = {"methods": LLM, "k": 1, "tune": "llm:examples=0,1"}

    told = Workbench().estimate_evaluation(**options)
    (result,) = Workbench().evaluate(**options).results

    assert result.run.tuning["choices"][0]["chosen"] == {"examples": 1}
    assert result.metrics["P@1"] == 1
    # Two settings on three dev documents, and one on four test documents.
    assert sum(estimate["requests"] for estimate in told) == len(server.bodies) == 10


def test_fresh_gives_the_new_figure_in_a_read_only_workspace(server, words, read_only, caplog):
    evaluate()
    server.script(word0=[listing("elm")])

    with read_only():
        assert evaluate(fresh=True).results[0].metrics["P@1"] == 0.75
        assert "used, but not kept" in caplog.text
        server.take()
        with pytest.raises(WorkbenchError, match="Cannot write"):
            evaluate(":phrases=3")

    assert server.take() == []


def test_an_interrupted_fresh_evaluation_does_not_go_on_with_old_replies(server, words):
    evaluate()
    server.respond = lambda body: error(401)
    with pytest.raises(WorkbenchError, match="wants a key"):
        evaluate(":concurrency=1", fresh=True)
    server.respond = lambda body: listing("elm")

    assert evaluate().results[0].metrics["P@1"] == 0
