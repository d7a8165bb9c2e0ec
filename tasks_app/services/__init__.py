"""Every write. Pages, the API and jobs all come through here."""
