"""Settings come from the environment; docs/deployment.md lists them."""

import os
import re
import ssl
import warnings
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
import platformdirs
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured
from django.utils.functional import lazy

import crowdloom.celery  # noqa: F401 - Every process with these settings sends its jobs through this app.
import tasks_app
from crowdloom.secret_key import kept_secret_key

env = environ.Env()

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates and static files inside the package; a checkout has them at its root.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent.parent
DATA_DIR = Path(env.str("CROWDLOOM_DATA_DIR", "") or platformdirs.user_data_dir("crowdloom")).expanduser()

DEBUG = env.bool("CROWDLOOM_DEBUG", False)
# Lazy, so that commands which sign nothing write nothing.
SECRET_KEY = env.str("CROWDLOOM_SECRET_KEY", "") or lazy(kept_secret_key, str)(DATA_DIR)

# Setting the public address is what makes an installation a production one.
PUBLIC_URL = env.str("CROWDLOOM_URL", "").rstrip("/")
_own_hosts = [urlsplit(PUBLIC_URL).hostname] if PUBLIC_URL else ["*"]
# Health checks come over loopback, whatever the site is called.
ALLOWED_HOSTS = [*(env.list("CROWDLOOM_ALLOWED_HOSTS", default=[]) or _own_hosts), "localhost", "127.0.0.1"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
CSRF_FAILURE_VIEW = "tasks_app.views.service.stale_form"
BEHIND_TLS = PUBLIC_URL.startswith("https://")
# The private hosts that the server may call.
ALLOWED_TARGETS = env.list("CROWDLOOM_ALLOWED_TARGETS", default=[])
PROXIES = env.int("CROWDLOOM_PROXIES", int(BEHIND_TLS))
if BEHIND_TLS:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^readyz$", "^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "tasks_app",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "crowdloom.middleware.add_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "crowdloom.urls"
WSGI_APPLICATION = "crowdloom.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "tasks_app.templatetags.crowdloom",
            ],
        },
    }
]
FORM_RENDERER = "tasks_app.forms.base.Renderer"

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "crowdloom.sqlite3"}
if env.str("DATABASE_URL", ""):
    database = env.db("DATABASE_URL")
if database["ENGINE"].endswith("sqlite3"):
    database["OPTIONS"] = {
        # A deferred transaction that starts to write fails at once if another writer got in first.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
DATABASES = {"default": {**database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

CELERY_BROKER_URL = env.str("REDIS_URL", "") or "memory://localhost/"
if CELERY_BROKER_URL.startswith("rediss://"):
    # Left to itself, Celery accepts any certificate. `ssl_…` options in the URL replace these.
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
CELERY_TASK_DEFAULT_QUEUE = env.str("CROWDLOOM_QUEUE", "crowdloom")
CELERY_TASK_IGNORE_RESULT = True
# A lost message costs nothing, since the sweep finds the job's row; a request must not wait for a broker.
CELERY_TASK_PUBLISH_RETRY = False
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"polling_interval": 0.1}
    if CELERY_BROKER_URL.startswith("memory")
    else {"socket_connect_timeout": 1, "socket_timeout": 5, "max_retries": 0}
)
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_DB_REUSE_MAX = 1000
HOUSEKEEPING_SECONDS = env.float("CROWDLOOM_HOUSEKEEPING_SECONDS", 3)
# The schedule is kept in memory: it has nothing to remember, and a file could not be written on a full disk.
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
CELERY_BEAT_SCHEDULE = {
    "housekeeping": {
        "task": "crowdloom.housekeeping",
        "schedule": HOUSEKEEPING_SECONDS,
        "options": {"expires": 10 * HOUSEKEEPING_SECONDS},
    }
}
JOB_SILENCE_SECONDS = env.float("CROWDLOOM_JOB_SILENCE_SECONDS", 60)

AUTH_USER_MODEL = "tasks_app.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "tasks_app.views.base.get_attempted_username"
AXES_CLIENT_IP_CALLABLE = "tasks_app.views.base.get_client_address"
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = AXES_VERBOSE = False
OIDC_ISSUER = env.str("CROWDLOOM_OIDC_ISSUER", "").rstrip("/")
OIDC_CLIENT_ID = env.str("CROWDLOOM_OIDC_CLIENT_ID", "")
# Not through `env`, which takes a value that begins with $ for another variable's name.
OIDC_CLIENT_SECRET = os.environ.get("CROWDLOOM_OIDC_CLIENT_SECRET", "")
OIDC_NAME = env.str("CROWDLOOM_OIDC_NAME", "") or urlsplit(OIDC_ISSUER).hostname
OIDC_SCOPES = env.str("CROWDLOOM_OIDC_SCOPES", "") or "openid profile email"
OIDC_GROUPS_CLAIM = env.str("CROWDLOOM_OIDC_GROUPS_CLAIM", "") or "groups"
OIDC_ROLES_CLAIM = env.str("CROWDLOOM_OIDC_ROLES_CLAIM", "") or OIDC_GROUPS_CLAIM
# For each role, the values of that claim which give it.
OIDC_ROLES = {
    role: [value.strip() for value in env.list(f"CROWDLOOM_OIDC_{role.upper()}S", default=[])]
    for role in ("admin", "requester", "worker")
}
PASSWORDS = env.parse_value(env.str("CROWDLOOM_PASSWORDS", "") or "on", bool)
if OIDC_ISSUER and not OIDC_CLIENT_ID:
    raise ImproperlyConfigured("CROWDLOOM_OIDC_ISSUER needs CROWDLOOM_OIDC_CLIENT_ID.")
if OIDC_ISSUER and not re.match(r"https://.|http://(localhost|127\.0\.0\.1)(:\d+)?(/|$)", OIDC_ISSUER):
    raise ImproperlyConfigured("CROWDLOOM_OIDC_ISSUER must begin with https://, unless it is on this machine.")
if not (PASSWORDS or OIDC_ISSUER):
    raise ImproperlyConfigured("With CROWDLOOM_PASSWORDS off, nobody could sign in without CROWDLOOM_OIDC_ISSUER.")
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"

# Without a public address, a reset link would carry whatever host name its request claimed.
CAN_SEND_MAIL = bool(env.str("EMAIL_URL", "") and PUBLIC_URL)
if CAN_SEND_MAIL:
    vars().update(env.email("EMAIL_URL"))
    EMAIL_TIMEOUT = 20
    DEFAULT_FROM_EMAIL = env.str("CROWDLOOM_MAIL_FROM", f"crowdloom@{urlsplit(PUBLIC_URL).hostname}")

LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
# Named outright so that the texts of `inference`, the templates and the scripts are collected there too.
LOCALE_PATHS = [Path(tasks_app.__file__).parent / "locale"]
TIME_ZONE = env.str("CROWDLOOM_TIME_ZONE", "UTC")

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
# Files are served from where they are installed, so there is no collect step to forget.
WHITENOISE_USE_FINDERS = True
warnings.filterwarnings("ignore", message="No directory at", module="django.core.handlers.base")
MEDIA_ROOT = DATA_DIR / "files"
if bucket := env.str("CROWDLOOM_S3_BUCKET", ""):
    _s3 = {
        "bucket_name": bucket,
        "endpoint_url": env.str("CROWDLOOM_S3_ENDPOINT", "") or None,
        "max_memory_size": 2**24,
    }
    STORAGES = {
        "default": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": _s3},
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }
DATA_UPLOAD_MAX_NUMBER_FILES = 5000
DATA_UPLOAD_MAX_MEMORY_SIZE = 50 * 2**20

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:", "blob:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "tasks_app.api.authentication.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["tasks_app.api.parsers.StorableJsonParser"],
    "DEFAULT_THROTTLE_CLASSES": ["rest_framework.throttling.UserRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {
        "user": env.str("CROWDLOOM_API_RATE", "1200/minute"),
        "strangers": env.str("CROWDLOOM_SIGNUP_RATE", "120/minute"),
    },
    "NUM_PROXIES": PROXIES,
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_PAGINATION_CLASS": "tasks_app.api.pagination.Pages",
    "DEFAULT_SCHEMA_CLASS": "tasks_app.api.schema.SchemaWithErrors",
    "EXCEPTION_HANDLER": "tasks_app.api.errors.reply_with_error",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Crowdloom API",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "ENUM_NAME_OVERRIDES": {"ProjectState": "tasks_app.models.Project.State"},
}

_LOG_FIELDS = "%(asctime)s %(levelname)s %(name)s: %(message)s"
_LOG_FORMAT = env.str("CROWDLOOM_LOG_FORMAT", "json" if PUBLIC_URL else "plain")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": _LOG_FIELDS},
        "json": {"()": "pythonjsonlogger.json.JsonFormatter", "fmt": _LOG_FIELDS},
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": _LOG_FORMAT}},
    "root": {"handlers": ["console"], "level": env.str("CROWDLOOM_LOG_LEVEL", "WARNING")},
    "loggers": {
        "django": {"handlers": []},
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        "pypdf": {"level": "CRITICAL"},
    },
}
