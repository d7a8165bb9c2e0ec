"""`Idempotency-Key`: a POST that is sent again under the same key gets the first reply, and does nothing."""

import hashlib
import json

from django.http import HttpResponse
from django.utils.translation import gettext as _
from rest_framework.request import Request

from tasks_app.errors import Invalid
from tasks_app.replies import digest_fields, unpack_response
from tasks_app.services.ops.repeats import Attempt

HEADER = "Idempotency-Key"
LONGEST_KEY = 255


class Repeated(Exception):
    """Ends a repeated request with the reply that the first one got."""

    def __init__(self, response: HttpResponse) -> None:
        self.response = response


def keep_body(request: Request) -> None:
    """Read the body into memory, unless it is an upload. The CSRF check would otherwise use it up."""
    if not _is_upload(request):
        len(request.body)


def claim_key(request: Request, key: str) -> Attempt:
    """Return the attempt that now holds the key, or raise `Repeated`."""
    if not 0 < len(key) <= LONGEST_KEY:
        raise Invalid(_("An Idempotency-Key has 1 to %(most)d characters.") % {"most": LONGEST_KEY})
    body = digest_fields(request.data) if _is_upload(request) else hashlib.sha256(request.body).hexdigest()  # type: ignore[arg-type]
    # A token for one project has keys of its own, since a reply to another token may tell of other projects.
    limit = [only] if (only := getattr(request.user, "only_project", None)) else []
    attempt = Attempt(json.dumps(["api", request.user.pk, key, *limit]), json.dumps([request.get_full_path(), body]))
    if first := attempt.claim():
        response = unpack_response(first)
        response["Idempotent-Replayed"] = "true"
        raise Repeated(response)
    return attempt


def _is_upload(request: Request) -> bool:
    return request.content_type.startswith("multipart/")
