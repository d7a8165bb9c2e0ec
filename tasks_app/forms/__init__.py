"""The pages' forms. What must hold for the API too is checked in the services."""
