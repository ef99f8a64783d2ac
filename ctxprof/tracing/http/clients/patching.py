"""Puts a hook around a library's method."""

import functools
from collections.abc import Callable
from typing import Any


def patch(owner: Any, name: str, hook: Callable[[Any], Callable[..., Any]]) -> None:
    """`hook` makes the new method of the old. It is asked again if another tool has since put the old one back."""
    method = getattr(owner, name)
    if getattr(method, "ctxprof_hook", None) is not True:
        hooked: Any = functools.wraps(method)(hook(method))
        hooked.ctxprof_hook = True
        setattr(owner, name, hooked)
