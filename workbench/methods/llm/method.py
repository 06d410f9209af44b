"""A language model as an extractor, on any server of OpenAI's chat API.

The order of its list is the ranking, so a phrase's score is 1 over its place.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from workbench.errors import MethodError, WorkbenchError, missing_extra
from workbench.language import Language
from workbench.methods.base import Keyphrase, Method, Parallel, Ranking, format_options
from workbench.methods.document import Document
from workbench.methods.llm.address import Address, check_public
from workbench.methods.llm.costs import Price, cost, estimated_tokens, parse_price
from workbench.methods.llm.parsing import read_phrases
from workbench.methods.llm.prompt import RESPONSE_FORMAT, Demonstration, conversation, read_prompt
from workbench.methods.llm.replies import Reply, ReplyStore, Request, Tokens
from workbench.methods.llm.server import RequestError, Server
from workbench.methods.llm.session import RequestThreads, Session
from workbench.methods.locating import Locator
from workbench.runtime.workers import Workers
from workbench.store.slots import hash_json

# They change no reply, and so are in neither a row's name nor its signature.
_UNSIGNED = ("price", "concurrency", "timeout", "retries")
_RANGES = {
    "phrases": (1, 1000),
    "max_tokens": (1, 1_000_000),
    "temperature": (0, 2),
    "concurrency": (1, 256),
    "timeout": (0.01, 86_400),
    "retries": (0, 20),
}
_QUOTED_CHARACTERS = 60
_SMALLEST_CONTEXT, _MOST_LETTERS_A_TOKEN = 1000, 8
_IF_REFUSED = {
    "response_format": "The server refused structured output, so the prompt alone asked for JSON",
    "temperature": "The server refused the temperature, so the model sampled at its own",
    "seed": "The server refused the seed",
}


@dataclass(frozen=True)
class Answer:
    """What came of one text. A failed one may have cost tokens too."""

    phrases: Sequence[str] = ()
    failure: str = ""
    tokens: Tokens | None = (0, 0)  # None if the server did not count them
    remarks: tuple[str, ...] = ()  # sentences without their full stop, for the report


@dataclass(frozen=True)
class Llm(Method):
    name = "llm"
    summary = "A language model on a server of OpenAI's chat API, from the llm extra"

    model: str = ""
    url: str = ""
    prompt: str = ""
    phrases: int = 10
    examples: int = 0
    max_chars: int = 0
    max_tokens: int = 2048
    temperature: float = 0
    structured: bool = True
    price: str = ""
    concurrency: int = 4
    timeout: float = 300
    retries: int = 5
    _shown: tuple[Demonstration, ...] = field(default=(), repr=False)
    _template: str = field(default="", repr=False)  # the prompt, as it was when the job began
    _session: Session | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        for option, (least, most) in _RANGES.items():
            if not least <= getattr(self, option) <= most:
                raise WorkbenchError(f"llm:{option} must be from {least} to {most:,}.")
        if self.url:
            check_public(self.url)
        parse_price(self.price)

    def check(self, language: Language | None = None) -> None:
        if not self.model:
            raise WorkbenchError(
                "The method llm needs a model's name, as in -m llm:model=llama3:8b"
            )
        Address.find(self.url)
        read_prompt(self.prompt)
        if not find_spec("openai"):
            raise missing_extra("The method llm needs the package openai.", "llm")

    def connected(self, replies: Path) -> Self:
        """Ready for one job, with its replies kept in that folder. Nothing is sent yet."""
        self.check()
        address = Address.find(self.url)
        store = ReplyStore(replies / hash_json([address.base_url, self.model]))
        session = Session(Server(address, self.timeout, self.retries), store)
        return replace(self, _template=read_prompt(self.prompt), _session=session)

    def showing(self, examples: Sequence[Demonstration]) -> Self:
        return replace(self, _shown=tuple(examples))

    @property
    def shown(self) -> tuple[Demonstration, ...]:
        return self._shown

    @property
    def session(self) -> Session:
        assert self._session, "the method must be connected first"
        return self._session

    def request(self, text: str, language: str, seed: int) -> Request | None:
        """All that a reply depends on. None for an empty text, which is not worth asking about."""
        if not (part := self._part(text)):
            return None
        # A text that is one of the examples would be shown its own gold.
        examples = [replace(each, text=self._part(each.text)) for each in self._shown]
        examples = [each for each in examples if each.text != part]
        request: Request = {
            "model": self.model,
            "messages": conversation(self._template, examples, part, language, self.phrases),
            "max_tokens": self.max_tokens,
            "temperature": float(self.temperature),
        }
        request |= {"seed": seed} if self.temperature else {}
        return request | ({"response_format": RESPONSE_FORMAT} if self.structured else {})

    def answer(self, text: str, language: str, seed: int) -> Answer:
        if not (request := self.request(text, language, seed)):
            return Answer()
        try:
            reply = self.session.reply(request)
        except RequestError as error:
            return Answer(failure=str(error))
        phrases = read_phrases(reply.content)
        failure = ""
        if reply.finish_reason == "length":
            failure = f"the reply was cut at max_tokens={self.max_tokens}, or at the context's end"
        elif reply.finish_reason == "content_filter":
            failure = "the server ended the reply (content_filter)"
        elif phrases is None:
            quoted = self.session.server.address.without_secrets(reply.content)
            failure = f"the reply holds no list of phrases: {quoted[:_QUOTED_CHARACTERS]!r}"
        remarks = tuple(self._remarks(text, reply))
        return Answer(() if failure else phrases or (), failure, reply.tokens, remarks)

    def rank(self, document: Document, explain: bool = False) -> Ranking:
        resources = document.resources
        answer = self.answer(document.text, resources.language.name, resources.seed)
        self.session.remarks.update(answer.remarks)
        if answer.failure:
            raise MethodError(self.label, document.text, answer.failure)
        locator = Locator(document.tokens(self.needs))
        places = enumerate(answer.phrases, 1)
        return Ranking(Keyphrase(text, 1 / place, locator.spans(text)) for place, text in places)

    def estimate(self, requests: Iterable[Request | None], fresh: bool = False) -> dict[str, Any]:
        """What it would take to get these replies, as JSON values. Equal requests count once."""
        store, stored = self.session.store, set()
        new: dict[Path, tuple[int, int, int]] = {}
        for request in filter(None, requests):
            if not fresh and store.get(request):
                stored.add(store.path(request))
            else:
                tokens = estimated_tokens(request, self.phrases)
                new[store.path(request)] = *tokens, request["max_tokens"]
        read, written, most = (sum(each[part] for each in new.values()) for part in range(3))
        return {
            "method": self.label,
            "server": self.session.server.address.origin,
            "requests": len(new),
            "stored": len(stored),
            "input_tokens": read,
            "output_tokens": written,
            "output_limit": most,
            "cost": cost((read, written), self.prices),
            "cost_at_limit": cost((read, most), self.prices),
        }

    @property
    def prices(self) -> Price | None:
        return parse_price(self.price)

    @property
    def parallel(self) -> Parallel:
        return "threads"

    def workers(self, available: Workers) -> Workers:
        return RequestThreads(self.concurrency, in_threads=True, server=self.session.server)

    @property
    def learns(self) -> bool:
        return self.examples > 0

    @property
    def version(self) -> str:
        return f"prompt@{hash_json(self._template or read_prompt(self.prompt))[:8]}"

    @property
    def label(self) -> str:
        return _written({n: v for n, v in self.changed_options.items() if n not in _UNSIGNED})

    @property
    def specification(self) -> str:
        return _written(self.changed_options)

    def _part(self, text: str) -> str:
        return text.strip()[: self.max_chars or None]

    def _remarks(self, text: str, reply: Reply) -> Iterator[str]:
        yield from (_IF_REFUSED[name] for name in reply.refused if name in _IF_REFUSED)
        if reply.model not in ("", self.model):
            yield f"The server names its model {reply.model[: 2 * _QUOTED_CHARACTERS]!r}"
        if (part := self._part(text)) != text.strip():
            yield f"Only the first {self.max_chars:,} characters of a longer text were sent"
        words = part.split()
        fewest = max(len(words), sum(map(len, words)) // _MOST_LETTERS_A_TOKEN)
        if reply.tokens and fewest > max(reply.tokens[0], _SMALLEST_CONTEXT):
            yield (
                "The server counted too few tokens for the whole text, and has probably cut it to "
                "fit its context: enlarge that, and ask again"
            )


def nothing_to_estimate() -> WorkbenchError:
    """A plug-in may call a server too, so "no requests" could be untrue."""
    return WorkbenchError("A dry run tells what the method llm would ask. Add -m llm:model=NAME")


def _written(options: Mapping[str, Any]) -> str:
    return ":".join([Llm.name, *format_options(options)])
