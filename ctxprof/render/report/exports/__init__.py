"""A profile in other tools' formats. Each is a function of the report that gives the file's bytes."""

from collections.abc import Callable

from ctxprof.render.report.exports.folded import folded
from ctxprof.render.report.exports.markdown import markdown
from ctxprof.render.report.exports.pprof import pprof
from ctxprof.render.report.exports.speedscope import speedscope
from ctxprof.render.report.request import Report

Export = Callable[[Report], bytes]

BY_SUFFIX: dict[str, Export] = {
    ".speedscope.json": speedscope,
    ".folded": folded,
    ".collapsedstack.txt": folded,
    ".pb.gz": pprof,
    ".pprof": pprof,
    ".md": markdown,
}
