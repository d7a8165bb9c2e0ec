"""The model services that an admin registers. Their keys are stored encrypted, and are never shown."""

import re
from typing import Any

from cryptography.fernet import InvalidToken
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tasks_app.errors import Conflict, Invalid
from tasks_app.models import ModelCall, ModelEndpoint, ModelWorker, User
from tasks_app.services.ops import audit, outgoing
from tasks_app.services.ops.encryption import make_cipher

EDITABLE_FIELDS = (
    "name", "url", "model", "input_price", "output_price", "currency", "project_limit", "concurrency",
    "longest_reply", "reads_pictures",
)  # fmt: skip
LONGEST_KEY = 4000
_KEY_PURPOSE = "endpoint key"
_COMPLETIONS = "/chat/completions"
REGISTERED = audit.declare("endpoint registered", gettext_lazy("Registered the model “%(title)s” at %(host)s."))
CHANGED = audit.declare("endpoint changed", gettext_lazy("Changed the model “%(title)s” at %(host)s."))
REMOVED = audit.declare("endpoint removed", gettext_lazy("Removed the model “%(title)s” and its key."))


def list_endpoints() -> QuerySet[ModelEndpoint]:
    return ModelEndpoint.objects.filter(removed_at=None).order_by("name")


def register_endpoint(user: User, key: str | None = None, **fields: Any) -> ModelEndpoint:
    outgoing.check_url(fields["url"])
    with transaction.atomic():
        return _save(ModelEndpoint(**fields), key, user, REGISTERED)


def change_endpoint(endpoint: ModelEndpoint, user: User, key: str | None = None, **fields: Any) -> ModelEndpoint:
    """A `key` of None keeps the stored one, and a blank one removes it."""
    outgoing.check_url(url := fields.get("url", endpoint.url))
    with transaction.atomic():
        endpoint = list_endpoints().select_for_update(no_key=True).get(pk=endpoint.pk)
        has_moved = outgoing.read_target(url).origin != outgoing.read_target(endpoint.url).origin
        if has_moved and endpoint.has_key and key is None:
            # Or whoever can edit the address could have the key sent to them.
            raise Invalid(_("The stored key is not sent to another host. Enter the key again."), field="key")
        answered = ModelCall.objects.filter(model_worker__endpoint=endpoint, state=ModelCall.State.ANSWERED)
        for name in ("model", "currency"):
            if fields.get(name, getattr(endpoint, name)) != getattr(endpoint, name) and answered.exists():
                raise Invalid(_("This cannot change once the model has answered. Register another."), field=name)
        for name, value in fields.items():
            setattr(endpoint, name, value)
        endpoint.refused_parameters, endpoint.failures, endpoint.wait_until = [], 0, timezone.now()
        return _save(endpoint, key, user, CHANGED)


def _save(endpoint: ModelEndpoint, key: str | None, user: User, action: str) -> ModelEndpoint:
    if list_endpoints().filter(name__iexact=endpoint.name).exclude(pk=endpoint.pk).exists():
        raise Invalid(_("Another model has this name."), field="name")
    if key and not re.fullmatch(r"[!-~]+", key):
        raise Invalid(_("A key has no spaces or accents. Copy it again."), field="key")
    if key is not None:
        endpoint.encrypted_key = key and make_cipher(_KEY_PURPOSE).encrypt(key.encode()).decode()
    endpoint.save()
    audit.record(action, user, title=endpoint.name, host=outgoing.read_target(endpoint.url).host)
    return endpoint


@transaction.atomic
def remove_endpoint(endpoint: ModelEndpoint, user: User) -> None:
    """Forget the key and stop all calls. The answers stay."""
    if list_endpoints().filter(pk=endpoint.pk).update(removed_at=timezone.now(), encrypted_key=""):
        stop_all(endpoint, _("An admin has removed this model."))
        audit.record(REMOVED, user, title=endpoint.name)


def stop_all(endpoint: ModelEndpoint, reason: str) -> None:
    endpoint.model_workers.filter(state__in=ModelWorker.BUSY).update(
        state=ModelWorker.State.STOPPED, stop_reason=reason
    )


def read_key(endpoint: ModelEndpoint) -> str:
    try:
        return endpoint.encrypted_key and make_cipher(_KEY_PURPOSE).decrypt(endpoint.encrypted_key.encode()).decode()
    except InvalidToken:
        message = _("The server's secret key has changed, so an admin must enter this model's key again.")
        raise Conflict(message) from None


def get_completions_url(endpoint: ModelEndpoint) -> str:
    """Services give out their address with or without the last part."""
    address, mark, query = endpoint.url.partition("?")
    return address.rstrip("/").removesuffix(_COMPLETIONS) + _COMPLETIONS + mark + query
