"""Pages of rows that stay quick far from the start."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet

FAR = 5000


class FarPaginator(Paginator):
    """To skip rows, a database builds each with all its joins. So skip only ids, and from the nearer end."""

    def page(self, number: Any) -> Page:
        page, rows = super().page(number), self.object_list
        start, end = page.start_index() - 1, page.end_index()
        if start >= FAR and isinstance(rows, QuerySet) and rows.ordered:
            ids, after = rows.values_list("pk", flat=True), self.count - end
            own = ids[start:end] if start <= after else ids.reverse()[after : self.count - start]
            page.object_list = rows.filter(pk__in=list(own))
        return page
