"""The job that compares methods on documents without gold."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from workbench.api.base import InWorkspace
from workbench.errors import WorkbenchError
from workbench.io.records import Fields
from workbench.methods.registry import Methods
from workbench.options import Names, split_names
from workbench.text.markup import check_markup
from workbench.workspace import check_name

if TYPE_CHECKING:
    from workbench.judging.session import Judging

DEFAULT_NAME, DEFAULT_JUDGE = "mine", "me"


class JudgingJobs(InWorkspace):
    def judge(
        self,
        documents: Any = None,
        lang: str | None = None,
        methods: Methods = None,
        *,
        name: str | None = None,
        runs: Any = None,
        drop: Names = None,
        judge: str = DEFAULT_JUDGE,
        top: int | None = None,
        limit: int | None = None,
        seed: int | None = None,
        demo: bool = False,
        markup: str | None = None,
        id_column: str | None = None,
        text_columns: Names = None,
        tokenizer: str | None = None,
        reference: str | None = None,
        index: str | None = None,
    ) -> "Judging":
        """Begin to judge the methods' phrases on a sample of the documents, or go on with that.

        `documents` are paths, dicts or a DataFrame, and are needed only to draw the sample. Methods
        and runs join those that the judgments have already.
        """
        from workbench.io.source import Source
        from workbench.judging import demo as bundled
        from workbench.judging.opening import Request, language_of, open_desk
        from workbench.judging.session import Judging

        workspace, judge = self._workspace, check_name(judge).lower()
        name = name or (bundled.NAME if demo else DEFAULT_NAME)
        language = workspace.language(
            lang or (bundled.LANG if demo else language_of(workspace, name))
        )
        fields = Fields(id_column, tuple(split_names(text_columns)))
        documents = [documents] if isinstance(documents, dict) else documents
        source = Source.of(documents, fields, markup and check_markup(markup))
        choice = {"tokenizer": tokenizer, "reference": reference, "index": index}
        request = Request(source, methods, runs, split_names(drop), top, limit, seed, choice)
        if demo:
            if source.is_given:
                raise WorkbenchError(
                    "The demo brings its own texts. Leave out --demo to use yours."
                )
            request = replace(
                request, source=bundled.demo_source(language), notices=(bundled.NOTICE,)
            )
        return Judging(open_desk(workspace, language, name, request), judge)
