"""Secrets that the server must be able to read again. A copy of the database alone does not give them away."""

import base64

from cryptography.fernet import Fernet
from django.utils.crypto import salted_hmac


def make_cipher(purpose: str) -> Fernet:
    """Its key follows from the server's secret key. Stored texts depend on `purpose`, so never change one."""
    return Fernet(base64.urlsafe_b64encode(salted_hmac(purpose, "", algorithm="sha256").digest()))
