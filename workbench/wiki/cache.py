"""A wiki's replies on disk, so that a command that is run again repeats no request."""

import gzip
import json
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.errors import notice
from workbench.store.slots import hash_json, replacing

KEPT_DAYS = 7


class ReplyCache:
    """`root` has a folder for each wiki, and a file there for each reply."""

    def __init__(self, root: Path, url: str, refresh: bool) -> None:
        self._folder = root / hash_json(url)
        self.hits = 0
        self._opened = self.oldest = time.time()  # `oldest`: the date of the oldest reply used
        for path in root.glob("*/*"):
            with suppress(OSError):  # another command may be tidying too
                is_old = path.stat().st_mtime < self.oldest - KEPT_DAYS * 24 * 3600
                if is_old or (refresh and path.parent == self._folder):
                    path.unlink()

    def get(self, request: object) -> dict[str, Any] | None:
        path = self._path(request)
        try:
            reply: dict[str, Any] = json.loads(gzip.decompress(path.read_bytes()))
            self.oldest = min(self.oldest, path.stat().st_mtime)
        except (OSError, EOFError, ValueError, zlib.error):
            return None
        self.hits += 1
        return reply

    def put(self, request: object, reply: dict[str, Any]) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with replacing(self._path(request)) as temporary:
            temporary.write_bytes(gzip.compress(json.dumps(reply).encode(), compresslevel=3))

    def report(self) -> None:
        if self.oldest < self._opened:
            since = time.strftime("%Y-%m-%d %H:%M", time.localtime(self.oldest))
            notice(f"Replies cached since {since} were used. --refresh would ask the wiki anew.")

    def _path(self, request: object) -> Path:
        return self._folder / f"{hash_json(request)}.json.gz"
