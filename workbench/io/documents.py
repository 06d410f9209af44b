"""A user's document."""

from dataclasses import dataclass, field

from workbench.text.cleaning import Edited
from workbench.text.markup import PLAIN, prose_of


@dataclass(frozen=True)
class Text:
    """A document. `title` and `page_id` serve to recognise the document itself in the index."""

    id: str
    text: str
    title: str = ""
    page_id: int | None = None
    lang: str = ""
    markup: str = PLAIN
    # The text without its markup. `in_language` reads it, so that a fault shows before any work.
    _prose: Edited | None = field(default=None, repr=False, compare=False)

    @property
    def prose(self) -> Edited:
        prose = self._prose or prose_of(self.text, self.markup, self.label)
        object.__setattr__(self, "_prose", prose)
        return prose

    def in_language(self, lang: str) -> "Text":
        if lang == self.lang and self._prose:
            return self
        return Text(self.id, self.text, self.title, self.page_id, lang, self.markup, self.prose)

    def without_markup(self) -> "Text":
        return Text(self.id, self.prose.text, self.title, self.page_id, self.lang)

    @property
    def label(self) -> str:
        """The words with which a message about this text begins."""
        return f"The text '{self.id[:200]}'" if self.id not in ("", "-") else "The text"
