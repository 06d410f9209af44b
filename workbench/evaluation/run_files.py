from pathlib import Path

from workbench.evaluation.runs import clean_id
from workbench.files import read_json_lines


def read_run(path: Path, code_page: str | None = None) -> dict[str, tuple[str, ...]]:
    return {
        clean_id(str(record["id"])): tuple(
            each["text"] if isinstance(each, dict) else each for each in record["keyphrases"]
        )
        for _, record in read_json_lines(path, code_page)
    }
