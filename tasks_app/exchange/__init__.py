"""Files going in and out: one module per format, with no database in sight."""
