"""Python runs this as it starts, because `ctxprof record` put this folder on PYTHONPATH.

That Python need not have ctxprof, so the package is loaded from where this file is.
"""

import importlib
import importlib.util
import os
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))


def _record() -> None:
    package = os.path.normpath(os.path.join(_HERE, "..", "..", "..", "__init__.py"))
    spec = importlib.util.spec_from_file_location("ctxprof", package)
    assert spec and spec.loader
    module = sys.modules["ctxprof"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.__doc__ = "PYTEST_DONT_REWRITE"  # or pytest would warn that its plugin is already imported
    importlib.import_module("ctxprof.tracing.launch.inside").begin()


def _step_aside() -> None:
    """Run the `sitecustomize` that this one hides, and leave the program its own `sys.path`."""
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _HERE]
    this = sys.modules.pop("sitecustomize")
    try:
        importlib.import_module("sitecustomize")
    finally:
        sys.modules.setdefault("sitecustomize", this)


if sys.version_info < (3, 10):
    sys.stderr.write("ctxprof: this process is not recorded; that needs Python 3.10 or later\n")
else:
    try:
        _record()
    except Exception as error:
        sys.stderr.write("ctxprof: this process is not recorded: " + str(error) + "\n")
_step_aside()  # Python itself ignores the ImportError where there is no other
