"""Runs of `llm`. They are not stored as runs: its replies are, by request, whatever our version."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from workbench.evaluation.plan import Plan
from workbench.evaluation.run import Prediction, Run, as_lines
from workbench.evaluation.splits import FOLDS, Fold
from workbench.methods.llm.examples import choose_examples
from workbench.methods.llm.method import Answer, Llm
from workbench.methods.llm.replies import Request
from workbench.runtime.progress import track
from workbench.runtime.workers import Workers
from workbench.store.slots import hash_json

REPLIES = "replies"  # in a signature: a model may answer one request in two ways
_HAS_READ = (
    "Language models have read Wikipedia and the public benchmarks, often with their keyphrases. "
    "So {methods} may score higher on such texts than on new ones."
)
_NO_CPU_TIME = "No CPU time is given for {methods}: the work is done on a server."


class Questions:
    """What one connected model is asked on one gold set. The constructor sends nothing."""

    def __init__(self, plan: Plan, llm: Llm) -> None:
        self.llm, self._plan = llm, plan
        folds = plan.folds if llm.learns else (Fold((), plan.scored.documents),)
        self._asked = {
            document.id: (shown, plan.experiment.view(document).text)
            for fold in folds
            for shown in [self._with_examples(fold)]
            for document in fold.test
            if plan.only is None or document.id in plan.only
        }
        self._setting = plan.scored.language.name, plan.experiment.seed
        self._answers: dict[str, Answer] = {}

    def requests(self) -> Iterator[Request]:
        made = (llm.request(text, *self._setting) for llm, text in self._asked.values())
        return filter(None, made)

    def forget(self) -> None:
        """Only the replies to these requests: those on other texts were paid for too."""
        for request in self.requests():
            self.llm.session.store.forget(request)

    def ask(self) -> dict[str, Prediction]:
        def answer(question: tuple[Llm, str]) -> Answer:
            return question[0].answer(question[1], *self._setting)

        with closing(self.llm.workers(Workers()).map(answer, self._asked.values())) as answers:
            made = track(answers, f"Asking {self.llm.model}", len(self._asked))
            self._answers = dict(zip(self._asked, made, strict=True))
        return {
            name: Prediction(as_lines(each.phrases), error=each.failure, tokens=each.tokens)
            for name, each in self._answers.items()
        }

    def completed(self, run: Run) -> Run:
        """With what a reader must know of a language model's run."""
        lists = sorted((name, each.lines) for name, each in run.predictions.items())
        added = {"method-version": self.llm.version, REPLIES: hash_json(lists)[:8]}
        notices = (_HAS_READ, _NO_CPU_TIME, *self._notices(run.name), *run.notices)
        return replace(run, signature=run.signature | added, notices=notices, price=self.llm.prices)

    def _with_examples(self, fold: Fold) -> Llm:
        if not self.llm.learns:
            return self.llm
        view, count = self._plan.experiment.view, self.llm.examples
        sets = [
            (sample.language, list(map(view, documents[:count])))
            for sample, documents in zip(self._plan.training, fold.train, strict=True)
        ]
        return self.llm.showing(choose_examples(count, sets))

    def _notices(self, label: str) -> Iterator[str]:
        plan = self._plan
        yield f"Asked for {self.llm.phrases} phrases a document: {{methods}}."
        if self.llm.learns:
            sources = (
                f"the other {FOLDS - 1} of {FOLDS} folds"
                if each is plan.scored
                else f"'{each.gold.name}' for {each.gold.lang} (split: {each.split})"
                for each in plan.training
            )
            yield (
                f"Examples from {' and '.join(sources)}, none of them a near-copy of the text that "
                "is asked about: {methods}."
            )
        remarks = Counter(text for each in self._answers.values() for text in each.remarks)
        for text, count in remarks.items():
            yield f"{label}: {text} ({count:,} of {len(self._answers):,} documents)."
        if any(each.tokens is None for each in self._answers.values()):
            yield "The server did not count all tokens of {methods}, so no sum or cost is given."
