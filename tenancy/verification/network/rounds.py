"""What the clients' logs show. Pure.

A client tries all its targets at once, in rounds, and its own server is always among them: that is its control. A
silent target counts as blocked only over a span of rounds in which this client reached its own server, and the
target's own client reached the target. The span starts again whenever one of these fails.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from tenancy.verification.network.pods import Site

_ROUNDS = 3
"""How many rounds in a row must agree."""

Round = Mapping[str, str]
"""By address: reached, silent or foreign."""
Logs = Mapping[Site, Sequence[Round]]


def parse(log: str) -> list[Round]:
    lines = (line.split() for line in log.splitlines())
    complete = (words[1:-1] for words in lines if words[:1] == ["round"] and words[-1] == "end")
    return [{address: result for address, _, result in (word.partition("=") for word in words)} for words in complete]


@dataclass
class Path:
    """From one site's client to one address of a site's server."""

    source: Site
    target: Site
    via: Literal["pod", "service"]
    address: str
    control_address: str
    """The address of the same kind of the source's own server."""
    _span_start: tuple[int, int] | None = None
    """The round of the source's client, and of the target's, since which all has been as it should."""

    def update(self, logs: Logs) -> None:
        sent = logs.get(self.source, ())
        at_target = logs.get(self.target, ())
        if not (sent and at_target):
            return
        first_sent, first_at_target = self._span_start or (len(sent) - 1, len(at_target) - 1)
        blocked = all(
            results.get(self.address) == "silent" and results.get(self.control_address) == "reached"
            for results in sent[first_sent:]
        )
        served = all(results.get(self.address) == "reached" for results in at_target[first_at_target:])
        self._span_start = (first_sent, first_at_target) if blocked and served else None

    def is_blocked(self, logs: Logs) -> bool:
        if self._span_start is None:
            return False
        first_sent, first_at_target = self._span_start
        return min(len(logs[self.source]) - first_sent, len(logs[self.target]) - first_at_target) >= _ROUNDS

    def lately(self, result: str, logs: Logs) -> bool:
        return any(results.get(self.address) == result for results in logs.get(self.source, ())[-_ROUNDS:])

    def ever(self, result: str, logs: Logs) -> bool:
        return any(results.get(self.address) == result for results in logs.get(self.source, ()))
