"""Exchange a folder's earlier result files for new ones. `files` runs this as its own process."""

import shutil
import signal
import sys
from pathlib import Path


def file_names(folder: Path) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]


def swap(drafts: Path, folder: Path, earlier: list[str]) -> None:
    """Move `earlier` out of `folder` and the drafts in. If any move fails, undo the others."""
    drafts = drafts.rename(drafts.with_suffix(".new"))  # out of reach of the caller's clean-up
    aside = drafts.with_suffix(".earlier")
    # All go out before any comes in, so that even a power cut cannot mix two results.
    moves = [(folder / name, aside / name) for name in earlier]
    moves += [(drafts / name, folder / name) for name in file_names(drafts)]
    done: list[tuple[Path, Path]] = []
    try:
        for source, destination in moves:
            destination.parent.mkdir(parents=True, exist_ok=True)
            source.rename(destination)
            done.append((source, destination))
    except OSError:
        for source, destination in reversed(done):
            destination.rename(source)
        shutil.rmtree(aside, ignore_errors=True)
        raise
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
    shutil.rmtree(aside, ignore_errors=True)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows sends Ctrl-C to the whole console
    try:
        swap(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
    except OSError as error:
        sys.exit(error.strerror)
