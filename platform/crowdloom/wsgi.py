import gc
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

application = get_wsgi_application()

# The libraries stay for good. Left in the collector's care, walking them would take a third of a long export.
import_module(settings.ROOT_URLCONF)
gc.freeze()
