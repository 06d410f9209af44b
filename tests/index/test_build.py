import pytest

from tests import generated
from workbench.build.index import store_index
from workbench.index import build, shard
from workbench.runtime.workers import Workers
from workbench.wiki.article import Article
from workbench.workspace import Workspace


def test_an_interrupted_build_reuses_its_finished_shards(home, monkeypatch):
    monkeypatch.setattr(build, "SHARD_CHARACTERS", 1)  # an article a shard
    articles = [Article(f"Page {n}", text) for n, text in enumerate(generated.texts(10))]
    workspace, write, written = Workspace(home), shard._write_database, []

    def write_or_stop(*arguments):
        written.append(arguments)
        if len(written) == 7:
            raise KeyboardInterrupt
        write(*arguments)

    def store(name):
        language = workspace.language("en")
        return store_index(workspace, language, articles, "", name=name, workers=Workers(1))

    whole = store("whole")
    monkeypatch.setattr(shard, "_write_database", write_or_stop)
    with pytest.raises(KeyboardInterrupt):
        store("resumed")
    resumed = store("resumed")

    # Six were finished, one was lost, and four were left.
    assert len(written) == 6 + 1 + 4
    assert resumed.columns["stream"].tolist() == whole.columns["stream"].tolist()
    assert resumed.searcher.matches(["balax"], 10) == whole.searcher.matches(["balax"], 10) != []
