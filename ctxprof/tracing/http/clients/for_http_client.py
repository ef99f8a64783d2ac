"""`http.client`, which is under requests, botocore and urllib. Its model calls are noticed, but not recorded."""

from collections.abc import Callable
from typing import Any

from ctxprof.tracing.http.clients.patching import patch
from ctxprof.tracing.http.listeners import intercept


def hook(library: Any) -> None:
    patch(library.HTTPConnection, "putrequest", _around)


def _around(put_request: Any) -> Callable[..., Any]:
    def hooked(connection: Any, method: str, url: str, *args: Any, **kwargs: Any) -> Any:
        intercept(method, f"//{connection.host}{url}" if url and url.startswith("/") else url, {}, lambda: None)
        return put_request(connection, method, url, *args, **kwargs)

    return hooked
