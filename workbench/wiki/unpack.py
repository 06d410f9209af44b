"""Decompress a dump. bz2 takes as long as all the rest, so its blocks go to the workers.

A block is independent of the others, in a multistream file or not. It begins at any bit of a byte
with a 48-bit magic number and the block's checksum. Another magic number ends a stream.
"""

import bz2
import mmap
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.io.files import open_bytes
from workbench.io.limits import EXPANSION_ALLOWANCE, check_expansion
from workbench.runtime.workers import Workers, batches

CHUNK = 2**20
_HEADER = b"BZh9"
_BLOCK, _END = 0x314159265359, 0x177245385090  # the magic numbers
_MAGIC_BITS, _CHECKSUM_BITS = 48, 32
_TASK_BITS = 8 * 2**17
_LONGEST_BLOCK_BITS = 8 * 2**21


class _SplitError(Exception):
    """The file is damaged, or a block's data happens to look like a magic number."""


def unpack(path: Path, workers: Workers, advance: Callable[[float], None]) -> Iterator[bytes]:
    """The file's content in chunks. `advance` is called with the bytes read from disk."""
    packed = delivered = 0
    if workers.count > 1 and _is_bz2(path):
        tasks = batches(_blocks(path), lambda block: block[1] - block[0], _TASK_BITS)
        try:
            for end, chunk in workers.map(partial(_unpack_blocks, path.absolute()), tasks):
                advance(end - packed)
                packed, delivered = end, delivered + len(chunk)
                check_expansion(packed, delivered, str(path))
                yield chunk
            return
        except _SplitError:
            advance(-packed)  # a serial read gets past a false match, or reports the damage
    with open_bytes(path, advance) as stream:
        while chunk := stream.read(CHUNK):
            if delivered < len(chunk):
                yield chunk[delivered:]
            delivered = max(0, delivered - len(chunk))


def _is_bz2(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(3) == _HEADER[:3]


def _blocks(path: Path) -> Iterator[tuple[int, int]]:
    """The first bit of each block, and the bit after it."""
    header = 8 * len(_HEADER)
    size = 8 * path.stat().st_size
    stream_start: int | None = 0
    for (start, magic), (end, next_magic) in pairwise(_magic_numbers(path, size)):
        if stream_start is not None and start != stream_start + header:
            raise _SplitError
        if magic == _END:
            stream_start = -(-(start + _MAGIC_BITS + _CHECKSUM_BITS) // 8) * 8
        elif next_magic is None:
            raise WorkbenchError(f"{path} is damaged or cut short. Get a whole copy of it.")
        elif end - start > _LONGEST_BLOCK_BITS:
            raise _SplitError
        else:
            stream_start = None
            yield start, end
    if stream_start != size:
        raise _SplitError


def _magic_numbers(path: Path, size: int) -> Iterator[tuple[int, int | None]]:
    """The bit offset and value of each magic number, and then the file's end with None."""
    with path.open("rb") as file:
        for offset in range(0, size // 8, CHUNK):
            file.seek(offset)
            window = file.read(CHUNK + 6)
            found = [(bit, magic) for magic in (_BLOCK, _END) for bit in _find(window, magic)]
            for bit, magic in sorted(found):
                if bit < 8 * CHUNK:
                    yield 8 * offset + bit, magic
    yield size, None


def _find(window: bytes, magic: int) -> Iterator[int]:
    for shift in range(8):
        # Wherever the magic number starts in its first byte, it fills the next five.
        middle = (magic << (8 - shift)).to_bytes(7)[1:6]
        place = 0
        while (place := window.find(middle, place + 1)) > 0:
            start = 8 * (place - 1) + shift
            if _bits(window, start, start + _MAGIC_BITS) == magic:
                yield start


def _bits(data: bytes | mmap.mmap, start: int, end: int) -> int:
    whole_bytes = int.from_bytes(data[start // 8 : -(-end // 8)])
    return (whole_bytes >> (-end % 8)) & ((1 << (end - start)) - 1)


def _unpack_blocks(path: Path, blocks: list[tuple[int, int]]) -> tuple[int, bytes]:
    """The byte offset after the blocks, and their content.

    Each block is made a stream of its own, whose checksum is then that of the block.
    """
    content = bytearray()
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for start, end in blocks:
            checksum = _bits(data, start + _MAGIC_BITS, start + _MAGIC_BITS + _CHECKSUM_BITS)
            stream = (_bits(data, start, end) << _MAGIC_BITS | _END) << _CHECKSUM_BITS | checksum
            length = end - start + _MAGIC_BITS + _CHECKSUM_BITS
            padded = (stream << (-length % 8)).to_bytes(-(-length // 8))
            try:
                content += bz2.decompress(_HEADER + padded)
            except (OSError, ValueError) as error:
                raise _SplitError from error
            if len(content) > EXPANSION_ALLOWANCE:
                raise _SplitError
    return blocks[-1][1] // 8, bytes(content)
