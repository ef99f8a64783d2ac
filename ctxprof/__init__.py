"""ctxprof: a profiler for the context window of AI agents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from ctxprof.errors import CtxprofError as CtxprofError
    from ctxprof.gate import judge as judge
    from ctxprof.model.limits import Limits as Limits
    from ctxprof.model.options import Options as Options
    from ctxprof.model.options import Price as Price
    from ctxprof.pipeline import profile as profile
    from ctxprof.profiles import Profile as Profile
    from ctxprof.render.check.text import failure_message as failure_message
    from ctxprof.render.profile.document import as_dict as as_dict
    from ctxprof.tracing.http.record import record as record
    from ctxprof.tracing.http.replay import replay as replay
    from ctxprof.tracing.recording.recorder import Recorder as Recorder
    from ctxprof.tracing.replaying.model import ReplayModel as ReplayModel
    from ctxprof.tracing.replaying.model import ReplayThenLive as ReplayThenLive
    from ctxprof.tracing.replaying.script import ReplayError as ReplayError
    from ctxprof.tracing.replaying.tools import RecordedToolError as RecordedToolError
    from ctxprof.tracing.replaying.tools import RecordedTools as RecordedTools

# Imported on first use, so that `ctxprof --help` and the pytest plugin start quickly.
_EXPORTS = {
    "CtxprofError": "errors",
    "Limits": "model.limits",
    "Options": "model.options",
    "Price": "model.options",
    "Profile": "profiles",
    "RecordedToolError": "tracing.replaying.tools",
    "RecordedTools": "tracing.replaying.tools",
    "Recorder": "tracing.recording.recorder",
    "ReplayError": "tracing.replaying.script",
    "ReplayModel": "tracing.replaying.model",
    "ReplayThenLive": "tracing.replaying.model",
    "as_dict": "render.profile.document",
    "failure_message": "render.check.text",
    "judge": "gate",
    "profile": "pipeline",
    "record": "tracing.http.record",
    "replay": "tracing.http.replay",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'ctxprof' has no attribute {name!r}")
    return getattr(import_module(f"ctxprof.{_EXPORTS[name]}"), name)
