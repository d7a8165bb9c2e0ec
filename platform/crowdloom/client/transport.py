"""One call to the API, sent again until it is answered."""

import json
import logging
import random
import shutil
import time
import uuid
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import IO, Any
from urllib.parse import urlencode, urlsplit

import urllib3
from urllib3.exceptions import HTTPError, InvalidHeader, SSLError

from crowdloom.client import errors
from crowdloom.client.frames import to_plain

FIRST_PAUSE, LONGEST_PAUSE = 0.25, 10.0
PASSING_STATUSES = {408, 429, 502, 503, 504}
TRIES_AFTER_A_FAULT = 3
"""Any other 5xx is likely to come again, so it is not worth all the patience."""
PAGE_SIZE = 1000
TIMEOUT = urllib3.Timeout(connect=10, read=120)
_REFUSALS = {
    400: errors.Invalid,
    401: errors.Denied,
    403: errors.Denied,
    404: errors.NotFound,
    409: errors.Conflict,
    413: errors.Invalid,
    422: errors.Invalid,
    429: errors.ServerError,
}

Form = Sequence[tuple[str, str | tuple[str, bytes]]]
"""The fields of a multipart request. A file is its name and its contents."""
log = logging.getLogger("crowdloom.client")


class Transport:
    def __init__(self, url: str, token: str, patience: float, pool: urllib3.PoolManager | None) -> None:
        if urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname:
            raise errors.Invalid(f"The server's address must start with https:// or http://, and {url!r} does not.")
        token = token.strip()
        if not (token and token.isascii() and token.isprintable()):
            raise errors.Invalid("This is no token. Make one on your account page.")
        self.url, self.patience = url.rstrip("/").removesuffix("/api/v1"), patience
        self.pool = pool or urllib3.PoolManager()
        self._authorization = f"Token {token}"

    def call(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        query: Mapping[str, Any] | None = None,
        form: Form | None = None,
        repeatable: bool = False,
    ) -> Any:
        """The reply's JSON, or None if it has no body. A `repeatable` call does no harm if it takes effect twice."""
        headers = {"Accept": "application/json"}
        content = None
        if form is not None:
            content, headers["Content-Type"] = urllib3.encode_multipart_formdata(form)
        elif body is not None:
            content, headers["Content-Type"] = json.dumps(to_plain(body)).encode(), "application/json"
        response = self._send(method, path, query, content, headers, repeatable=repeatable)
        if response.status == 204 or response.status >= 400:
            return None
        try:
            reply = json.loads(response.data)
        except ValueError:
            raise errors.Unreachable(f"{self.url} did not answer with JSON. Is it a Crowdloom server?") from None
        if isinstance(reply, dict) and (ignored := reply.get("ignored_fields")):
            warnings.warn(f"The server ignored these unknown or read-only fields: {', '.join(ignored)}.", stacklevel=3)
        return reply

    def list_rows(self, path: str, query: Mapping[str, Any] | None = None) -> Iterator[dict[str, Any]]:
        """Pages go by number: behind a proxy, the server's own links may name an address that is not ours."""
        for page in count(1):
            reply = self.call("GET", path, query={"page_size": PAGE_SIZE, **(query or {}), "page": page})
            yield from reply["results"]
            if not reply["next"]:
                return

    def download(self, path: str, query: Mapping[str, Any], file: IO[bytes]) -> None:
        """A download that breaks off starts again, in the emptied file."""
        self._send("GET", path, query, None, {}, file=file)

    def _send(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None,
        content: bytes | None,
        headers: dict[str, str],
        repeatable: bool = False,
        file: IO[bytes] | None = None,
    ) -> urllib3.BaseHTTPResponse:
        given = urlencode({name: value for name, value in (query or {}).items() if value is not None}, doseq=True)
        url = f"{self.url}/api/v1/{path.lstrip('/')}{('&' if '?' in path else '?') + given if given else ''}"
        headers = headers | {"Authorization": self._authorization}
        deadline, faults = None, 0
        for attempt in count():
            if method == "POST":
                headers.setdefault("Idempotency-Key", uuid.uuid4().hex)
            pause = min(FIRST_PAUSE * 2 ** min(attempt, 10), LONGEST_PAUSE) * random.uniform(0.5, 1)
            failure: errors.CrowdloomError
            try:
                response = self._exchange(method, url, content, headers, file)
            except HTTPError as cause:
                failure = errors.Unreachable(f"No answer from {self.url} to {method} {path}: {cause}")
                if isinstance(cause, SSLError) and ("CERTIFICATE" in str(cause) or "WRONG_VERSION" in str(cause)):
                    raise failure from None
            else:
                # What a repeated DELETE does not find, the first has deleted.
                if response.status < 300 or (attempt and method == "DELETE" and response.status == 404):
                    return response
                failure = _read_refusal(response, f"{method} {path}")
                if isinstance(failure, errors.OutcomeUnknown) and repeatable:
                    del headers["Idempotency-Key"]
                elif response.status not in PASSING_STATUSES:
                    faults += 1
                    if response.status < 500 or faults >= TRIES_AFTER_A_FAULT:
                        raise failure
                with suppress(InvalidHeader):
                    pause = max(pause, urllib3.Retry().get_retry_after(response) or 0)
            deadline = deadline or time.monotonic() + self.patience
            if time.monotonic() + pause > deadline:
                raise failure
            if attempt == 1:
                log.warning("Trying again for up to %g seconds. %s", self.patience, failure)
            time.sleep(pause)
        raise AssertionError("The attempts never run out.")

    def _exchange(
        self, method: str, url: str, content: bytes | None, headers: dict[str, str], file: IO[bytes] | None
    ) -> urllib3.BaseHTTPResponse:
        """No redirect is followed: it would turn a POST into a GET, or take the token elsewhere."""
        response = self.pool.request(
            method,
            url,
            body=content,
            headers=headers,
            retries=False,
            redirect=False,
            timeout=TIMEOUT,
            preload_content=False,
        )
        if file is None or response.status != 200:
            response.read(cache_content=True)
        else:
            file.seek(0)
            file.truncate()
            shutil.copyfileobj(response, file)
        response.release_conn()
        return response


def _read_refusal(response: urllib3.BaseHTTPResponse, call: str) -> errors.CrowdloomError:
    status = response.status
    if status < 400:
        target = response.headers.get("Location")
        return errors.Unreachable(f"{call} was redirected to {target}. Give the server's final address.")
    try:
        reply = json.loads(response.data)
        detail, code, fields = reply["detail"], reply["code"], reply.get("fields")
    except (ValueError, KeyError, TypeError):
        detail, code, fields = f"{response.reason or 'Error'}.", "", None
    usual = _REFUSALS.get(status, errors.ServerError if status >= 500 else errors.ApiError)
    kind = errors.OutcomeUnknown if code == "in_progress" else usual
    return kind(f"{detail} ({status} for {call})", status, code, fields)
