#!/usr/bin/env python
"""The `crowdloom` command, from a checkout."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parent / "platform"))
    from crowdloom.cli import main

    main()
