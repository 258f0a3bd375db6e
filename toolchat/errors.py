"""The two ways in which a command fails, and the one in which a row does."""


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
