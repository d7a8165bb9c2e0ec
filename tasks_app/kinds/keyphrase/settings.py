"""A keyphrase project's settings."""

from django import forms
from django.utils.translation import gettext_lazy

from inference.keyphrase.candidates import DEFAULT_RANKER
from tasks_app.kinds.settings import SettingsForm


class KeyphraseSettings(SettingsForm):
    folded = ("order", "ranker")

    top_k = forms.IntegerField(
        label=gettext_lazy("Keyphrases to infer per document"), initial=5, min_value=1, max_value=50
    )
    order = forms.ChoiceField(
        label=gettext_lazy("Order of the candidates"),
        initial="descending",
        choices=[
            ("descending", gettext_lazy("Best first")),
            ("random", gettext_lazy("Random for each worker")),
            ("split", gettext_lazy("Half of the workers each way, to compare")),
        ],
    )
    ranker = forms.ChoiceField(
        label=gettext_lazy("How candidates are found"),
        initial=DEFAULT_RANKER,
        choices=[("salience", gettext_lazy("Salience (recommended)")), ("keyrank", "KeyRank")],
    )
