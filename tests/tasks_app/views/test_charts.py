from decimal import Decimal

import pytest
from django.template.loader import render_to_string

from tasks_app.models import Project, Run
from tasks_app.views.charts import build_outlook


@pytest.mark.parametrize(("expected", "shown"), [(0.95, "95.0%"), (0.9004, "not expected to raise")])
def test_further_answers_are_priced_only_if_they_would_raise_the_accuracy(expected, shown):
    project = Project(adaptive=True, reward=Decimal("0.10"))
    run = Run(statistics={"mean_confidence": 0.9, "outlook": [{"answers": 40, "accuracy": expected}]})
    context = {"project": project, "manages": True, "outlook": build_outlook(project, run)}
    page = render_to_string("projects/_settling.html", context)
    assert shown in page and ("4.00" in page) == (expected == 0.95)
