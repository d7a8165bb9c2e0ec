"""Refusals that services raise. Pages, the API and jobs each show the message in their own way."""


class Refusal(Exception):
    status = 400
    code = "invalid"

    def __init__(self, message: str, *, code: str = "", field: str = "") -> None:
        super().__init__(message)
        self.code = code or self.code
        self.field = field


class Invalid(Refusal):
    """The input is wrong."""


class Denied(Refusal):
    """This person may not do that."""

    status = 403
    code = "denied"


class Conflict(Refusal):
    """The input is fine, but the state of things does not allow it."""

    status = 409
    code = "conflict"


class Unavailable(Refusal):
    """Something that the server relies on is away."""

    status = 503
    code = "unavailable"
