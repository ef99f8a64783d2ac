"""A hook for each HTTP library. Each is put in when the program imports that library, and does nothing while no
listener is open. None is taken out again, which would undo whatever was patched over it."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from ctxprof.tracing.http.clients import for_aiohttp, for_http_client, for_httpx

_HOOKS: dict[str, Callable[[Any], None]] = {
    "httpx": for_httpx.hook,
    "httpx2": for_httpx.hook,
    "aiohttp": for_aiohttp.hook,
    "http.client": for_http_client.hook,
}


def install() -> None:
    for name in _HOOKS:
        if module := sys.modules.get(name):
            _hook(name, module)
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


def _hook(name: str, module: ModuleType) -> None:
    with suppress(AttributeError):  # a program's own module may have the same name
        _HOOKS[name](module)


class _Finder:
    """Finds what Python would, with a loader that hooks the module once it has run."""

    def __init__(self) -> None:
        self._asking: set[str] = set()  # the other finders, which leads back here

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name not in _HOOKS or name in self._asking:
            return None
        self._asking.add(name)
        try:
            spec = find_spec(name)
        finally:
            self._asking.remove(name)
        if spec and spec.loader:
            spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
        return spec


class _Loader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        name = module.__name__
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _hook(name, module)


_FINDER = _Finder()
