"""Writing results whole or not at all, never over an input, and never silently over a result.

Call `check_file` or `check_folder` before long work. The writers check again by themselves.
"""

import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from evodx import swap
from evodx.errors import InputError

Location: TypeAlias = str | os.PathLike[str]
Inputs: TypeAlias = Collection[Location | None]  # None stands for a bundled example


def check_file(path: Location, *, overwrite: bool = False, inputs: Inputs = ()) -> None:
    """Raise `InputError` unless `path` may be written. Nothing is created."""
    path = Path(path).expanduser()
    with _explained(path):
        _check_replaceable(path, overwrite, inputs)
        _check_writable(_resolved(path).parent)


def check_folder(
    folder: Location, names: Collection[str], *, overwrite: bool = False, inputs: Inputs = ()
) -> None:
    """Raise `InputError` unless files of these names may be written. Nothing is created.

    A name can be in a subfolder (`figures/roc.svg`), and `#` in it stands for any number.
    """
    folder = Path(folder).expanduser()
    with _explained(folder):
        for place in {folder, *((folder / name).parent for name in names)}:
            _check_writable(_resolved(place))
        for name in _earlier_files(folder, names):
            _check_replaceable(folder / name, overwrite, inputs)


def write_file(
    path: Location, content: bytes | str, *, overwrite: bool = False, inputs: Inputs = ()
) -> None:
    """Write bytes, or text as UTF-8."""
    with atomic_file(path, overwrite=overwrite, inputs=inputs) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def atomic_file(path: Location, *, overwrite: bool = False, inputs: Inputs = ()) -> Iterator[Path]:
    """Yield a path to write to. It becomes `path` when the block ends without an error."""
    check_file(path, overwrite=overwrite, inputs=inputs)
    final = _resolved(path)
    with _explained(path), _drafts(final.parent) as drafts:
        draft = drafts / final.name
        yield draft
        _finish(draft, final)
        _check_replaceable(final, overwrite, inputs)  # another run may have got there first
        draft.replace(final)


@contextmanager
def atomic_folder(
    folder: Location, names: Collection[str], *, overwrite: bool = False, inputs: Inputs = ()
) -> Iterator[Path]:
    """Yield an empty folder to write files in. They reach `folder` together when the block ends.

    `names` are all the files such a result can have. Those of an earlier result go, even if the
    new one lacks them. Any other file in `folder` stays.
    """
    check_folder(folder, names, overwrite=overwrite, inputs=inputs)
    final = _resolved(folder)
    with _explained(folder), _drafts(final if final.exists() else final.parent) as drafts:
        yield drafts
        written = swap.file_names(drafts)
        for name in written:
            _finish(drafts / name, final / name)
        if not final.exists():
            drafts.rename(final)
            return
        names = [*names, *written]
        check_folder(folder, names, overwrite=overwrite, inputs=inputs)
        _swap_in(drafts, final, _earlier_files(final, names))


def _resolved(path: Location) -> Path:
    return Path(os.path.realpath(Path(path).expanduser()))


def _earlier_files(folder: Path, names: Collection[str]) -> list[str]:
    # Asking for each name lets the file system decide whether case matters.
    found = {name for name in names if os.path.lexists(folder / name)}
    for name in filter(lambda name: "#" in name, names):
        similar = (path.relative_to(folder) for path in folder.glob(name.replace("#", "*")))
        numbered = re.compile(re.escape(name).replace(r"\#", "[0-9]+"))
        found.update(filter(numbered.fullmatch, map(Path.as_posix, similar)))
    return sorted(found)


def _check_replaceable(path: Path, overwrite: bool, inputs: Inputs) -> None:
    if not path.exists():
        return
    sources = [_resolved(source) for source in inputs if source is not None]
    if any(source.exists() and path.samefile(source) for source in sources):
        raise InputError(f"{path} is an input, so it is never written over. Choose another name.")
    if not path.is_file():
        kind = "a folder" if path.is_dir() else "not an ordinary file"
        raise InputError(f"Cannot write {path}: it is {kind}. Choose another name.")
    if not overwrite:
        raise InputError(
            f"{path} already exists. Choose another name, or replace it with --overwrite "
            "(overwrite=True in Python)."
        )


def _check_writable(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, not a folder. Choose another name.")
    with tempfile.TemporaryFile(dir=nearest) as probe:
        probe.write(b"\0")  # an empty file fits on a full disk


@contextmanager
def _explained(path: Location) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def _drafts(parent: Path) -> Iterator[Path]:
    """A hidden folder on the destination's file system. Unlike mkdtemp's, it follows the umask."""
    drafts = parent / f".evodx-unfinished-{secrets.token_hex(6)}"
    try:
        drafts.mkdir(parents=True)
        yield drafts
    finally:
        with suppress(OSError):  # gone if it was published, or if the swap has claimed it
            shutil.rmtree(drafts.rename(drafts.with_suffix(".discarded")))


def _finish(draft: Path, final: Path) -> None:
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    if final.is_file():
        shutil.copymode(final, draft)  # a result made private stays private


def _swap_in(drafts: Path, folder: Path, earlier: list[str]) -> None:
    """Several renames are not atomic, so they run in a process that outlives a kill of this one."""
    command = [sys.executable, "-I", "-S", swap.__file__, str(drafts), str(folder), *earlier]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    _, problem = process.communicate()
    if process.returncode:
        raise OSError(problem.strip())
