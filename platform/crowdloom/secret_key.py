import contextlib
import functools
import os
import secrets
import tempfile
from pathlib import Path


@functools.cache
def kept_secret_key(data_dir: Path) -> str:
    """The installation's key, generated on first use."""
    path = data_dir / "secret_key"
    if not path.exists():
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Linking a finished file means that processes starting together all end up with one whole key.
        with tempfile.NamedTemporaryFile("w", dir=data_dir) as draft, contextlib.suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()
