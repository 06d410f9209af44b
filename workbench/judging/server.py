"""The judging page's server. It listens on loopback, and answers only to the address it prints."""

import hmac
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict
from itertools import islice
from typing import Any

import msgspec

from workbench.errors import MissingError, WorkbenchError, extra, notice
from workbench.judging.options import JudgeOptions, judge_key
from workbench.judging.pools import Pool
from workbench.judging.session import Answer, Session, StaleError
from workbench.judging.store import BY_JUDGE
from workbench.render import FORMATS, html, judged

try:
    from flask import Flask, Response, abort, jsonify, request
    from werkzeug.exceptions import HTTPException
    from werkzeug.serving import WSGIRequestHandler, make_server
except ImportError as error:
    raise MissingError("The judging page needs Flask.", extra("judge")) from error

_LOOPBACK = "127.0.0.1"
_LARGEST_REQUEST = 2**20
_EXPORTS = {name: form for name, form in FORMATS.items() if form.suffix}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # the page itself has the rest
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Quiet(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: Any) -> None:
        """Log nothing, since each line would hold the token."""


def serve(
    session: Session, judge: str, port: int, browser: bool, on_ready: Callable[[str], object]
) -> None:
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise WorkbenchError(
            f"Cannot listen on port {port}. It may be in use: give another --port, or none."
        ) from error
    with listener:
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        app = _Routes(session, judge, port, token).app
        server = make_server(
            _LOOPBACK, port, app, True, request_handler=_Quiet, fd=listener.fileno()
        )
        # A method that cannot run is better told here than on the page.
        next(session.awaiting(judge), None)
        for name in session.store.judges():
            done = session.progress(name)
            more = f", of which {done.reopened:,} need a few more marks" if done.reopened else ""
            notice(f"Documents judged: {done.done:,} by {name}{more}.")
        address = f"http://{_LOOPBACK}:{port}/?token={token}"
        on_ready(address)
        notice("The page is at that address. Ctrl-C stops it, and nothing is lost.")
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()  # it returns at Ctrl-C


class _Routes:
    def __init__(self, session: Session, judge: str, port: int, token: str) -> None:
        self._session, self._default_judge, self._token = session, judge, token
        self._hosts = {f"{_LOOPBACK}:{port}", f"localhost:{port}"}
        self._hosts |= {_LOOPBACK, "localhost"} if port == 80 else set()
        self.app = app = Flask(__name__, static_folder=None)
        app.config["MAX_CONTENT_LENGTH"] = _LARGEST_REQUEST
        app.before_request(self._admit)
        app.after_request(_with_headers)
        app.register_error_handler(WorkbenchError, _refusal)
        app.register_error_handler(HTTPException, _refusal)
        app.get("/")(self._page)
        app.get("/state")(self._state)
        app.post("/answer")(self._answer)
        app.post("/undo")(self._undo)
        app.get("/verdict")(self._verdict)
        app.get("/verdict/<name>")(self._export)

    def _admit(self) -> None:
        """The Host keeps out a name that is made to point here, and the Origin other pages."""
        host = request.headers.get("Host", "")
        if host not in self._hosts or request.headers.get("Origin") not in (None, f"http://{host}"):
            abort(403, "Only the page itself may ask this server.")
        if not hmac.compare_digest(request.args.get("token", "").encode(), self._token.encode()):
            abort(403, "Open the whole address that the command printed. It is new each time.")

    @property
    def _judge(self) -> str:
        return judge_key(request.args.get("judge") or self._default_judge)

    def _page(self) -> str:
        store, given = self._session.store, self._default_judge
        values = {"store": store, "given": "" if given == JudgeOptions.judge else given}
        return "".join(html.fill("judge.html", "judge.js", formats=_EXPORTS, **values))

    def _state(self) -> Response:
        return self._view(request.args.get("document", type=int))

    def _answer(self) -> Response:
        """After an ending, it shows the document that the address names, or else the next."""
        try:
            given = msgspec.convert(request.get_json(), Answer)
        except (msgspec.ValidationError, ValueError, RecursionError) as error:
            abort(400, f"The request cannot be read: {error}")
        self._session.record(self._judge, given)
        return self._state() if given.ending else self._view(given.document, with_progress=False)

    def _undo(self) -> Response:
        step = self._session.undo(self._judge, request.args.get("last", 0, type=int))
        return self._view(step.document, undone=step.marks) if step else self._view(None)

    def _verdict(self) -> Response:
        return jsonify(html=self._session.verdict()._repr_html_())

    def _export(self, name: str) -> Response:
        form = _EXPORTS.get(name) or abort(404)
        response = Response(form.write(self._session.verdict()), mimetype="text/plain")
        response.headers["Content-Disposition"] = f"attachment; filename=verdict.{form.suffix}"
        return response

    def _view(
        self, number: int | None, with_progress: bool = True, undone: Iterable[str] = ()
    ) -> Response:
        """What the page shows: that document, or else the next. Nothing in it names a method."""
        session, judge = self._session, self._judge
        pool = next(session.awaiting(judge), None) if number is None else session.pool(number)
        last = session.store.last_step(judge)
        response = jsonify(
            sheet=pool and _sheet(pool, judge),
            worked=session.store.begun(BY_JUDGE, judge),
            last=last and last.number,
            undone=list(undone),
            progress=self._progress() if with_progress else None,
        )
        if with_progress:
            ahead = threading.Thread(target=_pool_ahead, args=[session, judge], daemon=True)
            response.call_on_close(ahead.start)
        return response

    def _progress(self) -> dict[str, Any]:
        verdict, progress = self._session.verdict(), self._session.progress(self._judge)
        # Documents that count already add nothing, but this judge gets them first.
        needed = verdict.documents_needed + progress.behind
        is_in_reach = verdict.documents_needed and needed <= progress.left
        return asdict(progress) | {
            "decided": verdict.is_decided,
            "needed": needed if is_in_reach else None,
            "roughly": judged.rough_count(needed),
        }


def _pool_ahead(session: Session, judge: str) -> None:
    """Pool the next documents while the judge reads. An error is told when it is reached."""
    with suppress(WorkbenchError):
        list(islice(session.awaiting(judge), 3))


def _sheet(pool: Pool, judge: str) -> dict[str, Any]:
    about = {"number": pool.number, "id": pool.document.id, "text": pool.document.text}
    return about | {"phrases": pool.shown_to(judge), "ended": pool.work_of(judge).ending}


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _refusal(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return Response(error.description, error.code, mimetype="text/plain")
    text = str(error).encode(errors="replace")
    return Response(text, 409 if isinstance(error, StaleError) else 400, mimetype="text/plain")
