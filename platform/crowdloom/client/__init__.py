"""The Python client of the REST API, with data frames in and out. `docs/client.md` describes it."""

from crowdloom.client.client import Client
from crowdloom.client.errors import (
    ApiError,
    Conflict,
    CrowdloomError,
    Denied,
    Invalid,
    JobFailed,
    NotFound,
    OutcomeUnknown,
    ServerError,
    TimedOut,
    Unreachable,
)
from crowdloom.client.project import Changes, Project, Webhook

__all__ = [
    "ApiError",
    "Changes",
    "Client",
    "Conflict",
    "CrowdloomError",
    "Denied",
    "Invalid",
    "JobFailed",
    "NotFound",
    "OutcomeUnknown",
    "Project",
    "ServerError",
    "TimedOut",
    "Unreachable",
    "Webhook",
]
