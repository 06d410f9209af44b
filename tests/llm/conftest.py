import threading

import pytest

from tests.llm.server import ChatServer
from tests.scoring import document, store


@pytest.fixture(autouse=True)
def no_server_of_the_user(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


@pytest.fixture
def server(no_server_of_the_user, monkeypatch):
    with ChatServer() as chat:
        threading.Thread(target=chat.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", chat.url)
        monkeypatch.setattr("workbench.methods.llm.server.FIRST_WAIT", 0.001)
        yield chat
        chat.released.set()
        chat.shutdown()


@pytest.fixture
def words(home):
    """Stores a set of four documents, and gives their gold: a word each."""
    store(home, [document(n) for n in range(4)])
    return [f"word{n}" for n in range(4)]
