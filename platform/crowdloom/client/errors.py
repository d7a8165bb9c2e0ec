"""What the client raises."""

from typing import Any


class CrowdloomError(Exception):
    """The base of all the client's errors."""


class Unreachable(CrowdloomError):
    """No Crowdloom server answered at the address."""


class TimedOut(CrowdloomError, TimeoutError):
    """A wait reached its `timeout`. The work goes on at the server."""


class JobFailed(CrowdloomError):
    """An import or a run failed, and changed nothing. `job` is the server's description, if there is one."""

    def __init__(self, message: str, job: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.job = job


class ApiError(CrowdloomError):
    """A call was refused. `code` names the cause, and `fields` has the messages about single fields."""

    def __init__(
        self, message: str, status: int | None = None, code: str = "", fields: dict[str, list[str]] | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.fields = status, code, fields or {}


class Invalid(ApiError, ValueError):
    """The input is wrong. `status` is None if the client saw that before it sent anything."""


class Denied(ApiError):
    """The token is wrong or has expired, or may not do this."""


class NotFound(ApiError):
    """There is no such thing, or the token may not see it."""


class Conflict(ApiError):
    """The state of the project does not allow this."""


class OutcomeUnknown(Conflict):
    """The server stopped in the middle of a call that must not be made twice. See whether it took effect."""


class ServerError(ApiError):
    """The server kept failing, or stayed too busy."""
