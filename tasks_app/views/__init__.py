"""The pages. Each checks who is asking and what was sent, then hands over to a service."""
