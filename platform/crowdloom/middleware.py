"""The content security policy, which is the same for every reply."""

from collections.abc import Callable

from csp.constants import HEADER
from csp.utils import build_policy
from django.conf import settings
from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]


def add_security_policy(get_response: Handler) -> Handler:
    """django-csp's own middleware builds the policy anew for each reply, which is 6% of what a worker's call costs."""
    policy = build_policy()

    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        # Django's debugging pages have inline styles and scripts.
        if not (settings.DEBUG and response.status_code in (404, 500)):
            response.setdefault(HEADER, policy)
        return response

    return respond
