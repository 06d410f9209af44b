"""The command line under Windows' rules, on any system: python -m tests.faults.windows ARGUMENTS

Windows neither removes nor moves a file that a process has open or mapped, nor the folder that
holds it. It renames nothing onto what exists, starts workers afresh, and has no UTF-8 by default.
Each refusal is also printed, since the caller may swallow the error.
"""

import errno
import multiprocessing
import os
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import psutil

REFUSED = "Windows refuses"


def _in_use():
    me = psutil.Process()
    for process in me, *me.children():
        with suppress(psutil.Error):
            yield from (Path(file.path) for file in process.open_files() + process.memory_maps())


def _refuse_if_in_use(path, folder_descriptor):
    base = Path() if folder_descriptor == -1 else Path(f"/proc/self/fd/{folder_descriptor}")
    path = (base / os.fsdecode(path)).resolve()
    if any(file.is_relative_to(path) for file in _in_use()):
        # A lock is removed while it is held where the system allows that, and else afterwards.
        if path.name != ".lock":
            print(f"{REFUSED} to remove or move {path}", file=sys.stderr)
        raise PermissionError(errno.EACCES, "The file is in use", str(path))


def _listen(event, arguments):
    if event == "os.remove":
        _refuse_if_in_use(*arguments)
    elif event == "os.rename":
        for path, folder_descriptor in zip(arguments[:2], arguments[2:], strict=True):
            _refuse_if_in_use(path, folder_descriptor)


def _rename(source, target):
    if os.path.lexists(target):
        print(f"{REFUSED} to rename onto {target}", file=sys.stderr)
        raise FileExistsError(errno.EEXIST, "It exists already", str(target))
    Path(source).replace(target)


def apply_rules():
    sys.addaudithook(_listen)
    os.rename = _rename
    warnings.filterwarnings("error", category=EncodingWarning, module="workbench")


if __name__ in ("__main__", "__mp_main__"):  # the second is its name in a worker
    apply_rules()
if __name__ == "__main__":
    from workbench.cli.main import run

    multiprocessing.set_start_method("spawn")
    run()
