"""Webhooks: events are written to an outbox with the change that they tell of, and sent from there."""
