"""A post in Markdown, whose gold is the tags in its front matter of YAML or TOML."""

import re
import tomllib
from typing import Any

from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.formats.base import InputFile, RawRecords, RecordFormat
from workbench.io.records import column_key
from workbench.text.markup import MARKDOWN, prose_of

SUFFIXES = (".md", ".markdown", ".mdx", ".qmd", ".rmd")
_START = r"""(---|\+\+\+)[ \t]*\n([#[]|["']?\w[\w .-]*["']? ?[:=])"""
_JEKYLL_POST = r"\d{4}-\d\d-\d\d-"


def _read(file: InputFile) -> RawRecords:
    from workbench.text.markdown_prose import FRONT_MATTER

    source = re.sub(r"\r\n?", "\n", limits.DOCUMENT.joined(file.lines, file.name)).lstrip()
    place = f"{file.name}, in its front matter,"
    # The same pattern cuts it from the text, so the tags cannot stay there.
    if not (front := FRONT_MATTER.match(source)):
        raise WorkbenchError(
            f"{place} has no end, or no short key first. Begin it with the title or the tags, "
            f"and end it with a line {source[:3]}"
        )
    limits.FRONT_MATTER.check(front.end("fields"), place)
    fields = _parsed(front["fields"], front["fence"], file, place)
    title = fields["title"].strip() if isinstance(fields.get("title"), str) else ""
    text = prose_of(source, MARKDOWN, file.name).text.strip()
    names = file.columns[-1] if len(file.columns[-1]) == 1 else ("tags", "keywords")
    tags: Any = next(filter(None, map(fields.get, names)), [])
    if isinstance(tags, str):
        # Jekyll parts them at spaces. So does Obsidian, if each has its "#".
        is_spaced = re.match(_JEKYLL_POST, file.path.name) or tags.startswith("#")
        tags = re.split(r"\s+" if is_spaced and not re.search("[,;]", tags) else "[,;\n]", tags)
    if not isinstance(tags, list) or not all(isinstance(tag, str | int) for tag in tags):
        raise WorkbenchError(f"{place} has tags that are no list of words. Write: [ice, bears]")
    tags = [str(tag).strip().lstrip("#") for tag in dict.fromkeys(tags) if tag not in ("null", "~")]
    record = {"id": str(file.path), "title": title, "text": text, file.columns[-1][0]: tags}
    yield file.name, record | {"lang": fields.get("lang") or fields.get("language")}


def _parsed(text: str, fence: str, file: InputFile, place: str) -> dict[str, Any]:
    """Values stay as written: `no` is no boolean, 1.10 is not 1.1, and no alias is copied."""
    yaml = file.needs("yaml", "a post with YAML") if fence == "---" else None
    try:
        data = yaml.load(text, yaml.BaseLoader) if yaml else tomllib.loads(text, parse_float=str)
        fields = {**(data.get("params") or {}), **(data.get("taxonomies") or {}), **data}
    except Exception as error:  # the parser's own, too deep a nesting, or no mapping
        cause = " ".join(str(error).split())[:200]
        raise WorkbenchError(f"{place} cannot be read ({cause}). Mend it.") from error
    return {column_key(name): value for name, value in fields.items()}


def begins_as_post(file: InputFile) -> bool:
    return file.suffix in (*SUFFIXES, ".txt", "") and bool(re.match(_START, file.opening))


FORMAT = RecordFormat(_read, recognises=begins_as_post)
