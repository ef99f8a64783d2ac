"""Content whose size only usage can tell, in requests that have no usage."""

from bisect import bisect_left

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Gap, Session


def gaps(session: Session) -> list[Gap]:
    found = []
    for thread in session.threads:
        if estimated := [index for index, turn in enumerate(thread.turns) if not turn.reported]:
            found += [
                Gap("content", block.at, thread=thread)
                for block in thread.blocks
                if _is_unsized(block) and bisect_left(estimated, block.start) < bisect_left(estimated, block.end)
            ]
    return found


def _is_unsized(block: Block) -> bool:
    return block.kind is Kind.UNKNOWN or any(image.stands_for for image in block.images)
