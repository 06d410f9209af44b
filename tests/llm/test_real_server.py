"""Against `transformers serve`. Its model is a toy, so no score is checked."""

import json
import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.conftest import skip_or_fail
from tests.scoring import store
from tests.server_process import server_process
from workbench import Workbench
from workbench.goldset.model import GoldDocument

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The server's address. It gets HF_HOME and the HF_HUB_ variables from the environment."""
    if not all(map(find_spec, ("openai", "transformers", "uvicorn"))):
        skip_or_fail("transformers[serving] or openai is not installed")
    from huggingface_hub import snapshot_download

    try:
        snapshot_download(MODEL, allow_patterns=["*.json", "*.safetensors", "*.txt"])
    except OSError as error:
        skip_or_fail(f"{MODEL} cannot be downloaded: {error}")
    program = Path(sys.executable).with_name("transformers")
    command = [program, "serve", "--host", "127.0.0.1", "--port", "0"]
    command += ["--dtype", "float32"]  # most CPUs are far slower in the model's own type
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
    log = tmp_path_factory.mktemp("served") / "server.log"
    announcement = r"running on (http://127.0.0.1:\d+) "
    with server_process(command, environment, log, announcement) as address:
        yield f"{address}/v1"


def test_a_real_reply_is_counted_kept_and_seen_to_be_cut(served, cli, home, tmp_path):
    text = "Sea ice melts in spring, and returns in winter."
    (tmp_path / "text.txt").write_text(text)
    method = f"llm:model={MODEL}:url={served}:max_tokens=4"
    command = ["extract", tmp_path / "text.txt", "-l", "en", "-m", method]
    estimate = Workbench().estimate_extraction([text], "en", method)

    first, second = cli(*command, status=2), cli(*command, status=2)

    (reply,) = (json.loads(path.read_text()) for path in home.glob("replies/*/*.json"))
    read, written = reply["tokens"]
    assert reply["content"] and written == 4 and read / 2 < estimate["input_tokens"] < read * 2
    assert "cut at max_tokens=4" in first.err and f"New replies: 1, of {read} input" in first.err
    assert "Stored replies: 1" in second.err and "New replies" not in second.err


def test_a_real_reply_is_read_into_a_report(served, home, tmp_path):
    """Two examples are enough to make even this model answer in JSON."""
    documents = [
        GoldDocument("a", "en", "", "Glaciers carve fjords.", ("glaciers",), split="train"),
        GoldDocument("b", "en", "", "Bees make honey.", ("bees", "honey"), split="train"),
        GoldDocument("c", "en", "", "Whales eat krill.", ("whales",), split="test"),
    ]
    store(home, documents)
    (tmp_path / "prompt").write_text("Keyphrases of: {text}")
    method = f"llm:model={MODEL}:url={served}:prompt={tmp_path / 'prompt'}:examples=2:max_tokens=40"

    report = Workbench().evaluate(methods=method)

    (reply,) = (json.loads(path.read_text()) for path in home.glob("replies/*/*.json"))
    (result,), (row,) = report.results, report.to_json(per_document=True)["per_document"]
    assert row["keyphrases"] == json.loads(reply["content"])["keyphrases"] != []
    assert [result.input_tokens, result.output_tokens] == reply["tokens"] and not result.failures
