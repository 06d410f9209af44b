"""JSON Lines, or in a small file a list of objects or indented objects."""

import re

from workbench.io.files import json_records
from workbench.io.formats.base import RecordFormat

_START = re.compile(r'\s*+\[?\s*+\{\s*+"[^"\n]*+"\s*+:')

FORMAT = RecordFormat(
    lambda file: json_records(file.lines, file.name, file.on_error),
    (".jsonl", ".ndjson", ".json"),
    lambda file: _START.match(file.opening),
)
