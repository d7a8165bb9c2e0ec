"""What every page shares: its access rule, and how a refusal is shown."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ObjectDoesNotExist
from django.core.paginator import Page
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods
from rest_framework.throttling import AnonRateThrottle

from tasks_app.errors import Refusal
from tasks_app.exchange.errors import BadFile
from tasks_app.kinds import kind_of
from tasks_app.models import Project, User
from tasks_app.paging import FarPaginator
from tasks_app.services.ops.repeats import KEPT_FOR
from tasks_app.services.people import access
from tasks_app.services.people.access import Rule
from tasks_app.stale import check_seen
from tasks_app.storable import check_storable
from tasks_app.templatetags.crowdloom import kind_template, referrer
from tasks_app.views.once import respond_once

View = Callable[..., HttpResponseBase]
GET, POST, BOTH = ["GET", "HEAD"], ["POST"], ["GET", "HEAD", "POST"]


class Request(HttpRequest):
    """A request that has passed a rule which needs a user."""

    user: User
    htmx: Any


def page(rule: Rule, methods: list[str] = GET, once_within: timedelta | None = KEPT_FOR) -> Callable[[View], View]:
    """Guard a view: check its rule, act on a form once, refuse a stale form, and show refusals.

    Under a rule about a project, the view is given `project` in place of `project_id`. `once_within` is how long the
    same form counts as a repeat; it is None for a form that does no harm when it is acted on again.
    """

    def decorate(view: View) -> View:
        @require_http_methods(methods)
        @wraps(view)
        def guarded(request: Any, **arguments: Any) -> HttpResponseBase:
            if rule != Rule.ANYONE and not request.user.is_authenticated:
                return _ask_to_sign_in(request)

            def respond() -> HttpResponseBase:
                check_seen(request)
                return view(request, **arguments)

            try:
                if project := access.check(rule, request.user, arguments.get("project_id")):
                    arguments["project"] = project
                    del arguments["project_id"]
                check_storable([request.GET, request.POST])
                return respond_once(request, respond, once_within) if once_within else respond()
            except ObjectDoesNotExist:
                raise Http404 from None
            except (Refusal, BadFile) as error:
                return _show_refusal(request, error)

        vars(guarded).update(rule=rule, methods=methods)
        return guarded

    return decorate


def _ask_to_sign_in(request: HttpRequest) -> HttpResponse:
    """A form's address may take nothing but a POST, so signing in leads back to the page that the form is on."""
    if request.method != "POST":
        return redirect_to_login(request.get_full_path())
    messages.error(request, _("You were signed out, so nothing was done. Sign in, and send the form again."))
    return redirect_to_login(referrer(request) or "/")


def _show_refusal(request: HttpRequest, error: Exception) -> HttpResponse:
    if request.method == "POST":
        messages.error(request, str(error))
        return redirect_back(request)
    return render(request, "refused.html", {"message": str(error)}, status=getattr(error, "status", 400))


def redirect_back(request: HttpRequest) -> HttpResponse:
    return redirect(referrer(request) or "home")


def render_project_page(request: Request, project: Project, template: str, tab: str, **context: Any) -> HttpResponse:
    kind, manages = kind_of(project), access.manages(request.user, project)
    tabs = {"project": _("Overview"), "items": _("Items")}
    tabs |= {"results": title} if (title := kind_template(kind, "results") and kind.get_results_title()) else {}
    unanswered = project.worker_questions.unanswered().count()
    questions = _("Questions (%(count)d)") % {"count": unanswered} if unanswered else _("Questions")
    tabs |= {"review": _("Review"), "questions": questions, "workers": _("Workers")}
    if manages:
        tabs |= {"model_workers": _("Models")} if kind.takes_models() else {}
        tabs |= {
            "pay": _("Pay"),
            "runs": _("Methods"),
            "share": _("Share"),
            "export": _("Export"),
            "webhooks": _("Webhooks"),
            "settings": _("Settings"),
        }
    shared = {"project": project, "kind": kind, "manages": manages, "tab": tab, "tabs": list(tabs.items())}
    return render(request, f"projects/{template}.html", shared | context)


def paginate(request: HttpRequest, rows: Any, size: int = 50) -> Page:
    return FarPaginator(rows, size).get_page(request.GET.get("page"))


def parse_int(text: Any, default: int = 0) -> int:
    return int(text) if str(text).isdecimal() and len(str(text)) < 18 else default


def get_posted_data(request: HttpRequest, name: str | None = None) -> tuple[Any, Any]:
    """A form's data and files. Where a page has several forms, the button that was pressed names one."""
    is_sent = request.method == "POST" and name in (None, request.POST.get("form"))
    return (request.POST, request.FILES) if is_sent else (None, None)


class _AnonymousThrottle(AnonRateThrottle):
    scope = "strangers"


def throttle_anonymous(request: Any) -> None:
    """For what makes accounts or sends mail without a login."""
    if not _AnonymousThrottle().allow_request(request, None):  # type: ignore[arg-type]
        refusal = Refusal(_("There have been too many requests from your address. Try again in a minute."))
        refusal.status = 429
        raise refusal


def get_client_address(request: Any) -> str | None:
    """For the login throttle, by the same count of proxies as the other limits."""
    return _AnonymousThrottle().get_ident(request)


def get_attempted_username(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """Names match in any case, so their failures are counted together."""
    return str((credentials or request.POST).get("username") or "").casefold()
