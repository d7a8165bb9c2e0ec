"""The real settings, with a data folder that is thrown away. Jobs wait until a test works them off."""

import atexit
import os
import shutil
import tempfile

os.environ["CROWDLOOM_DATA_DIR"] = tempfile.mkdtemp(prefix="crowdloom-tests-")
atexit.register(shutil.rmtree, os.environ["CROWDLOOM_DATA_DIR"], ignore_errors=True)
# Otherwise a test that makes many calls would fail on a fast machine.
os.environ["CROWDLOOM_API_RATE"] = "10000/s"

from crowdloom.settings import *  # noqa: F403
from crowdloom.settings import DATA_DIR, DATABASES

SECRET_KEY = "only for tests"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
CELERY_BROKER_URL = "memory://localhost/"
CELERY_BROKER_TRANSPORT_OPTIONS = {}
WHITENOISE_AUTOREFRESH = True
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, as in real use: threads need connections of their own.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
