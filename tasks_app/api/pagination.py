from rest_framework.pagination import PageNumberPagination

from tasks_app.paging import FarPaginator


class Pages(PageNumberPagination):
    django_paginator_class = FarPaginator
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000
