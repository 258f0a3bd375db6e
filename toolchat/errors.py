"""The errors that end a command (`InputError`, `WorkError`), and the one that skips a row (`Unreadable`)."""

import errno
import os
from collections.abc import Iterable
from difflib import get_close_matches

FULL_DISK = "the disk is full. Free some space, and the same command resumes."
_WRITE_ADVICE = {
    os.strerror(errno.ENOSPC): FULL_DISK,
    os.strerror(errno.EDQUOT): "the disk is full up to your quota. Free some, and the same command resumes.",
    os.strerror(errno.EFBIG): "a file is too large. Raise `ulimit -f`, and the same command resumes.",
    os.strerror(errno.EROFS): "the file system is read-only. Make it writable, or work on a copy elsewhere.",
    # torch.save drops the system's error.
    "] . unexpected pos ": "the disk is full, or a checkpoint is over `ulimit -f`. Make room, and resume.",
}


class InputError(Exception):
    """Bad input or configuration. The command exits 2."""

    def __init__(self, place: object, cause: str, remedy: str) -> None:
        super().__init__(place, cause, remedy)
        self.place, self.cause, self.remedy = str(place), " ".join(cause.split()).rstrip("."), remedy

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}. {self.remedy}"


class WorkError(Exception):
    """The input was fine, but the work could not be finished. The command exits 1."""


class Unreadable(Exception):
    """This one row or tool cannot be read. The rest of its file can."""


def write_advice(error: BaseException | None) -> str | None:
    """Return the cause and remedy if a write failed. safetensors gives only the system's words."""
    while error and not isinstance(error, InputError | WorkError):
        for wording, advice in _WRITE_ADVICE.items():
            if wording in str(error):
                return advice
        error = error.__cause__ or error.__context__
    return None


def as_user_error(error: Exception) -> Exception:
    """Return the error to show the user in one line. Raise it again if it is a bug."""
    if advice := write_advice(error):
        return WorkError(f"The output cannot be written: {advice}")
    if isinstance(error, InputError | WorkError | OSError):
        return error
    raise error


def did_you_mean(name: str, known: Iterable[str]) -> str | None:
    """Return a suggestion of the closest known name, or None if none is close."""
    nearest = get_close_matches(name, list(known), n=1)
    return f"Did you mean {nearest[0]}?" if nearest else None
