"""`http.client`, which is under requests, botocore and urllib. Its model calls are noticed, but not recorded."""

import functools
from typing import Any

from ctxprof.tracing.http.listeners import intercept


def hook(library: Any) -> None:
    put_request = library.HTTPConnection.putrequest

    @functools.wraps(put_request)
    def hooked(connection: Any, method: str, url: str, *args: Any, **kwargs: Any) -> Any:
        intercept(method, url if "://" in url else f"//{connection.host}{url}", {}, lambda: None)
        return put_request(connection, method, url, *args, **kwargs)

    library.HTTPConnection.putrequest = hooked
