"""Secrets and signatures, as the Standard Webhooks specification has them."""

import base64
import hmac
import secrets

from cryptography.fernet import InvalidToken
from django.utils import timezone
from django.utils.translation import gettext as _

from tasks_app.errors import Conflict
from tasks_app.models import Delivery, Webhook
from tasks_app.services.ops.encryption import make_cipher

_PREFIX = "whsec_"
_PURPOSE = "webhook secret"


def make_encrypted_secret() -> str:
    return make_cipher(_PURPOSE).encrypt(secrets.token_bytes(32)).decode()


def read_secret(webhook: Webhook) -> str:
    return _PREFIX + base64.b64encode(_read_key(webhook)).decode()


def _read_key(webhook: Webhook) -> bytes:
    try:
        return make_cipher(_PURPOSE).decrypt(webhook.encrypted_secret.encode())
    except InvalidToken:
        raise Conflict(_("The server's secret key has changed, so this webhook needs a new secret.")) from None


def make_headers(webhook: Webhook, delivery: Delivery) -> dict[str, str]:
    """Each attempt has its own time and signature. The id stays, so that a receiver can tell a repeat."""
    timestamp = str(int(timezone.now().timestamp()))
    signed = f"{delivery.message_id}.{timestamp}.{delivery.body}".encode()
    signature = base64.b64encode(hmac.digest(_read_key(webhook), signed, "sha256")).decode()
    return {
        "Content-Type": "application/json",
        "webhook-id": delivery.message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{signature}",
    }
