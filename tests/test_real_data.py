import json


def test_qpp_is_ahead_of_likey_on_english_wikipedia(cli, real_data):
    articles = real_data / "wikipedia" / "en" / "wikispeedia-2007.jsonl.xz"
    assert "4,598 articles" in cli("index", "build", articles, "-l", "en").out
    cli("gold", "build", "-l", "en", "--name", "wiki", "--from", articles, "--min-links", 10)
    report = json.loads(cli("evaluate", "--limit", 20, "--format", "json").out)
    precision = {result["method"]: result["metrics"]["P@60"] for result in report["results"]}
    assert len(precision) == 6
    # An independent implementation gets 0.062 and 0.102, with standard errors of about 0.009
    # and 0.014 for 20 documents. Far more would be a leak.
    assert 0.035 < precision["likey"] < 0.089
    assert 0.060 < precision["indoc+qpp"] < 0.144
    assert precision["indoc+qpp"] > 1.2 * precision["likey"]
