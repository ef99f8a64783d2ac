"""Writing output files."""

import os
from collections.abc import Iterable
from pathlib import Path

from ctxprof.errors import CtxprofError


def write_atomically(path: Path, data: bytes, *, inputs: Iterable[str] = (), mode: int = 0o666) -> None:
    """Replace `path` in one step, keeping its permissions. A failure leaves what was there, and `inputs` stay."""
    try:
        if path.exists():
            if any(Path(name).exists() and path.samefile(name) for name in inputs):
                raise CtxprofError(f"{path}: is an input of this command; choose another output file")
            if not path.is_file():  # a device or a pipe is written to, not replaced
                path.write_bytes(data)
                return
        path = path.resolve()
        draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                if path.exists():  # before the data is in it
                    draft.chmod(path.stat().st_mode & 0o777)
                file.write(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CtxprofError(f"{path}: cannot write: {error.strerror}") from error
