"""A language model as an extractor, on any server of OpenAI's chat API.

The order of its list is the ranking, so a phrase's score is 1 over its place.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from importlib.util import find_spec
from itertools import chain, zip_longest
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta

from workbench.errors import MissingError, WorkbenchError, extra
from workbench.methods.base import Connections, Execution, Ranking
from workbench.methods.candidates import located_keyphrases
from workbench.methods.document import Document
from workbench.methods.llm import costs, messages
from workbench.methods.llm.address import Address, check_public
from workbench.methods.llm.client import IF_SPENT, ModelClient
from workbench.methods.llm.messages import Demonstration
from workbench.methods.llm.server import Reply, Request, RequestError, Server
from workbench.methods.supervised import TextLearner, TrainingTexts
from workbench.store.slots import hash_json

# They change no reply, and so are in neither a row's name nor its signature.
_UNSIGNED = ("price", "concurrency", "timeout", "retries")
_QUOTED_CHARACTERS = 60
_IF_CUT = (
    "the server cut the request to fit its context: enlarge that (OLLAMA_CONTEXT_LENGTH for "
    "Ollama), or lower llm:max_chars or llm:examples"
)
_HAS_READ = (
    "Language models have read Wikipedia and the public benchmarks, often with their keyphrases. "
    "So {methods} may score higher on such texts than on new ones."
)
_NO_CPU_TIME = "No CPU time is given for {methods}: the work is done on a server."
_IF_REFUSED = {
    "response_format": "The server refused structured output, so the prompt alone asked for JSON",
    "temperature": "The server refused the temperature, so the model sampled at its own",
    "reasoning_effort": "The server refused reasoning_effort, so the model reasoned as it chose",
    "seed": "The server refused the seed",
}


@dataclass(frozen=True)
class Llm(TextLearner):
    name = "llm"
    summary = "A language model on a server of OpenAI's chat API, from the llm extra"

    model: str = ""
    url: str = ""
    prompt: str = ""
    phrases: Annotated[int, Meta(ge=1, le=1000)] = 10
    examples: int = 0
    max_chars: int = 0
    max_tokens: Annotated[int, Meta(ge=1, le=1_000_000)] = 2048
    reasoning_effort: Literal["auto", "none", "minimal", "low", "medium", "high", "xhigh"] = "auto"
    temperature: Annotated[float, Meta(ge=0, le=2)] = 0
    structured: bool = True
    price: str = ""
    concurrency: Annotated[int, Meta(ge=1, le=256)] = 4
    timeout: Annotated[float, Meta(ge=0.01, le=86_400)] = 300
    retries: Annotated[int, Meta(ge=0, le=20)] = 5
    _shown: tuple[Demonstration, ...] = field(default=(), repr=False)
    _session: ModelClient | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.url:
            check_public(self.url)
        costs.parse_price(self.price)

    @property
    def execution(self) -> Execution:  # type: ignore[override]
        """Its replies are stored by request, whatever the command and the workbench's version."""
        price = costs.parse_price(self.price)
        return Execution("threads", self.concurrency, reuse="never", on_server=True, price=price)

    def connect(self, connections: Connections) -> Self:
        """Nothing is sent yet."""
        if not self.model:
            raise WorkbenchError(
                "The method llm needs a model's name, as in -m llm:model=llama3:8b"
            )
        if self.specification not in connections.sessions:
            server = Server(Address.find(self.url), self.timeout, self.retries)
            prompt = messages.read_prompt(self.prompt)
            if not find_spec("openai"):
                raise MissingError("The method llm needs the package openai.", extra("llm"))
            price = self.execution.price
            session = ModelClient(connections, server, self.model, prompt, self.label, price)
            connections.sessions[self.specification] = session
            connections.callback(session.tell_bill)
        return replace(self, _session=connections.sessions[self.specification])

    def _rank_one(self, document: Document, explain: bool) -> Ranking:
        assert self._session, "the method must be connected first"
        if not self._part(document.text):  # not worth asking about
            return Ranking(iter(()), tokens=(0, 0))
        try:
            reply = self._session.reply(self._request(document, self._session.prompt), self.phrases)
        except RequestError as error:
            return Ranking(iter(()), error=str(error), tokens=(0, 0))
        source = messages.Source(document.text, document.resources.language.tokenizer.stopwords)
        phrases = messages.read_phrases(reply.content, source, reply.finish_reason != "length")
        quoted = self._session.server.address.without_secrets(reply.content)[:_QUOTED_CHARACTERS]
        fault = ""
        if reply.read_all is False:
            fault = _IF_CUT
        elif reply.finish_reason in ("content_filter", "refusal"):
            fault = f"the server ended the reply ({reply.finish_reason}): {quoted!r}"
        elif phrases is None and reply.finish_reason == "length":
            fault = f"the reply was cut at max_tokens={self.max_tokens} or the context: {IF_SPENT}"
        elif reply.is_spent and phrases is None:
            fault = f"the reply is empty. If the model only reasoned, {IF_SPENT}"
        elif phrases is None:
            fault = f"the reply holds no list of phrases: {quoted!r}"
        texts, remarks = phrases or (), tuple(self._remarks(document.text, reply))
        located = located_keyphrases(((t, 1 / place) for place, t in enumerate(texts, 1)), document)
        return Ranking(located, None, texts, fault, reply.tokens, remarks)

    def _request(self, document: Document, prompt: str) -> Request:
        """All that a reply depends on."""
        part, resources = self._part(document.text), document.resources
        examples = [replace(example, text=self._part(example.text)) for example in self._shown]
        # A text that is one of the examples would be shown its own gold.
        examples = [example for example in examples if example.text != part]
        request: Request = {
            "model": self.model,
            "messages": messages.conversation(
                prompt, examples, part, resources.language.name, self.phrases
            ),
            "max_tokens": self.max_tokens,
            "temperature": float(self.temperature),
        }
        request |= {"seed": resources.seed} if self.temperature else {}
        if self.reasoning_effort != "auto":
            request["reasoning_effort"] = self.reasoning_effort
        return request | ({"response_format": messages.RESPONSE_FORMAT} if self.structured else {})

    def fit(self, sets: Sequence[TrainingTexts]) -> Self:
        """Its examples are the first of each set in turn, in the seeded order of their samples."""
        rows = ([(language, document) for document in documents] for language, documents in sets)
        chosen = list(filter(None, chain.from_iterable(zip_longest(*rows))))[: self.examples]
        if len(chosen) < self.examples:
            raise WorkbenchError(
                f"llm:examples={self.examples} needs as many training documents, and there are "
                f"{len(chosen)}. Ask for fewer examples, or use more documents."
            )
        if any(document.stemmed for _, document in chosen):
            raise WorkbenchError(
                "llm:examples needs gold as it was written: this comes stemmed, and would teach "
                "the model to answer in stems. Take the examples from another set."
            )
        shown = (Demonstration(lang.name, gold.text, gold.keyphrases) for lang, gold in chosen)
        return replace(self, _shown=tuple(shown))

    def check_storable(self) -> None:
        if not self.examples:
            raise WorkbenchError("To train llm is to store examples. Say how many: llm:examples=3")

    def save_model(self, folder: Path) -> dict[str, Any]:
        return {"examples": list(map(asdict, self._shown))}

    def load_model(self, model: dict[str, Any], folder: Path) -> Self:
        stored = msgspec.convert(model["examples"], tuple[Demonstration, ...])
        if len(stored) < self.examples:
            raise WorkbenchError(
                f"The example set of llm holds only {len(stored)}. Store more: "
                f"workbench train -l CODE -m llm:examples={self.examples} --gold NAME --force"
            )
        return replace(self, _shown=stored[: self.examples])

    @property
    def model_options(self) -> dict[str, Any]:
        """None, since its examples serve any model and prompt."""
        return {}

    @property
    def most_documents(self) -> int:
        return self.examples

    @property
    def caveats(self) -> tuple[str, ...]:
        return _HAS_READ, _NO_CPU_TIME, f"Asked for {self.phrases} phrases a document: {{methods}}."

    @property
    def learns(self) -> bool:
        return self.examples > 0

    @property
    def version(self) -> str:
        prompt = self._session.prompt if self._session else messages.read_prompt(self.prompt)
        return f"prompt@{hash_json(prompt)[:8]}"

    @property
    def label(self) -> str:
        signed = {n: v for n, v in self.changed_options.items() if n not in _UNSIGNED}
        return self.written_with(signed)

    @property
    def specification(self) -> str:
        return super().label

    def _part(self, text: str) -> str:
        return text.strip()[: self.max_chars or None]

    def _remarks(self, text: str, reply: Reply) -> Iterator[str]:
        yield from (_IF_REFUSED[name] for name in reply.refused if name in _IF_REFUSED)
        if reply.model not in ("", self.model):
            yield f"The server names its model {reply.model[: 2 * _QUOTED_CHARACTERS]!r}"
        if self._part(text) != text.strip():
            yield f"Only the first {self.max_chars:,} characters of a longer text were sent"
