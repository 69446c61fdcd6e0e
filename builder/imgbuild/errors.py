"""The errors that users meet. Each class carries its exit code; the command line catches them in one place."""


class ImgbuildError(Exception):
    """Says what is wrong and where, then what to do, one hint a line."""

    exit_code = 1

    def __init__(self, message: str, *hints: str) -> None:
        super().__init__("\n  ".join((message, *hints)))
        self.message = message
        self.hints = hints


class Failed(ImgbuildError):
    """A build or a check failed."""


class BadInput(ImgbuildError):
    """Bad input, or an impossible cell."""

    exit_code = 2


class Unavailable(ImgbuildError):
    """An engine, a registry or the network does not answer."""

    exit_code = 3
