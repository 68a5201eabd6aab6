from typing import NamedTuple


class Location(NamedTuple):
    """A place in a source. Lines and columns count from 1."""

    file: str
    line: int
    column: int


class Error(Exception):
    """Why something failed. It prints with its place and an excerpt of the source.

    `kind` is one of "io", "parse", "invalid", "compile", "argument", "no_device", "unsupported",
    "device_lost", "out_of_memory", "execution", "internal" and "other". `message` is what is
    wrong, and `location` is where, if that is a place in the source.
    """

    __module__ = "spirel"

    kind: str
    message: str
    location: Location | None

    def __init__(
        self,
        kind: str,
        message: str,
        location: tuple[str, int, int] | None = None,
        rendered: str | None = None,
    ) -> None:
        # With all its arguments, so that it can be pickled.
        super().__init__(kind, message, location, rendered)
        self.kind = kind
        self.message = message
        self.location = Location(*location) if location else None
        self._rendered = rendered if location else None

    def __str__(self) -> str:
        return self._rendered or self.message
