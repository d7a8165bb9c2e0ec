from django.urls import include, path

from tasks_app.api.accounts import Metrics
from tasks_app.views import service

urlpatterns = [
    path("api/v1/", include("tasks_app.api.urls")),
    path("metrics", Metrics.as_view()),
    path("", include("tasks_app.views.urls")),
]

handler400 = service.bad_request
handler403 = service.forbidden
handler404 = service.not_found
handler500 = service.server_error
