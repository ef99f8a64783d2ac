"""What a report is of, and how it was asked for."""

from dataclasses import dataclass
from functools import cache, cached_property

from ctxprof.model.samples import Samples, Weight
from ctxprof.profiles import Profile
from ctxprof.render.disclosure import Disclosure
from ctxprof.sampling.stacks import By, without_lone_levels

_WHOLE_UNITS: dict[Weight, int] = {"carried": 1, "usd": 10**6, "seconds": 1_000}


@dataclass
class Report:
    profile: Profile
    disclosure: Disclosure
    by: By = "segment"
    weight: Weight = "carried"
    waiting: bool = False  # whether time spent waiting for the user counts

    @property
    def samples(self) -> Samples:
        return self.profile.samples_with_waiting if self.waiting else self.profile.samples

    @cached_property
    def stacks(self) -> list[tuple[str, ...]]:
        """The names of each sample's frames, the root first."""
        whole = list(map(self.profile.stacks.by(self.by), self.samples))
        name = cache(self.disclosure.frame)
        named = {stack: tuple(map(name, shown)) for stack, shown in without_lone_levels(whole).items()}
        return [named[stack] for stack in whole]


def whole_numbers(samples: Samples, weight: Weight) -> list[int]:
    """Tokens, microdollars or milliseconds. What rounding takes from one goes to the next, so that they add up."""
    numbers, exact, given = [], 0.0, 0
    for one in samples:
        exact += one.weight(weight) * _WHOLE_UNITS[weight]
        numbers.append(round(exact) - given)
        given += numbers[-1]
    return numbers
