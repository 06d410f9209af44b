import pytest

from workbench.net import web
from workbench.wiki import api


@pytest.fixture(autouse=True)
def _quick_and_direct(monkeypatch):
    monkeypatch.setattr(web, "FIRST_WAIT", 0.01)
    monkeypatch.setattr(api, "PAUSE_SECONDS", 0)  # a busy test machine makes any wiki slow
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("WORKBENCH_CONTACT", raising=False)
