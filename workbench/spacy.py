"""The spaCy component "keyphrases". spaCy imports this for every pipeline, so it must be light."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

import msgspec
from spacy.language import Language
from spacy.tokens import Doc

import workbench
from workbench.runtime.workers import chunks

_NAME = "keyphrases"
_CONFIG: Any = dict.fromkeys(["lang", "method", "model", "home"]) | {"top": 10, "options": {}}


@Language.factory(_NAME, default_config=_CONFIG, assigns=[f"doc._.{_NAME}"])
class KeyphraseComponent:
    """The settings are those of `Workbench.extract_many`, whose other keywords go in `options`."""

    def __init__(
        self, nlp: Language, name: str, lang: str | None, method: str | None, model: str | None,
        top: int, home: str | None, options: dict[str, Any],
    ) -> None:  # fmt: skip
        self._bench = workbench.Workbench(home)
        self._given: Any = dict(options, lang=lang or nlp.lang, method=method, model=model, top=top)
        # Not on import, which would take the name from programs that never use this component.
        Doc.set_extension(_NAME, getter=_read, setter=_write, force=True)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in chunks(docs, batch_size):
            lists = self._bench.extract_many([doc.text for doc in batch], jobs=1, **self._given)
            for doc, keyphrases in zip(batch, lists, strict=True):
                _write(doc, keyphrases)
            yield from batch


def _write(doc: Doc, keyphrases: "list[workbench.Keyphrase]") -> None:
    doc.user_data[_NAME] = json.dumps(keyphrases, default=asdict)  # spaCy stores only plain values


def _read(doc: Doc) -> "list[workbench.Keyphrase] | None":
    stored = doc.user_data.get(_NAME)
    return stored and msgspec.json.decode(stored, type=list[workbench.Keyphrase])
