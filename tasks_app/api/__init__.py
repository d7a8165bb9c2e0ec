"""The REST API. Its calls check who is asking and what was sent, then hand over to a service."""
