from django.utils.translation import gettext as _
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from tasks_app.models import ApiToken, User
from tasks_app.services.people.accounts import ACCOUNT_STOPPED, is_stopped_users_token, user_with_token


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        user = user_with_token(key)
        if user is None or user.token is None:
            is_stopped = is_stopped_users_token(key)
            raise AuthenticationFailed(
                ACCOUNT_STOPPED if is_stopped else _("This token is unknown or has been revoked.")
            )
        if user.token.has_expired:
            raise AuthenticationFailed(
                _("This token has expired. Make a new one on your account page."), "token_expired"
            )
        return user, user.token
