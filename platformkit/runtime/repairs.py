"""Notices a child that someone else keeps changing, and spaces out its repairs."""

import time
from collections import OrderedDict

from platformkit.client.polling import backoff

_PROMPT_REPAIRS = 5
_LONGEST_PAUSE = 300
_FORGET_AFTER_SECONDS = 30
_CHILDREN = 5000


class Repairs:
    """The first few repairs in a row are made at once, and later ones with back-off. Children are named by uid."""

    def __init__(self) -> None:
        self._recent: OrderedDict[str, tuple[int, float]] = OrderedDict()  # how many, and when the next is allowed

    def pause(self, uid: str) -> float:
        """Seconds until the next repair is allowed."""
        _, allowed_at = self._recent.get(uid, (0, 0))
        return max(0, allowed_at - time.monotonic())

    def record(self, uid: str) -> None:
        now = time.monotonic()
        count, allowed_at = self._recent.pop(uid, (0, now))
        count = 1 if now > allowed_at + _FORGET_AFTER_SECONDS else count + 1
        pause = backoff(count - _PROMPT_REPAIRS, 2, _LONGEST_PAUSE) if count >= _PROMPT_REPAIRS else 0
        self._recent[uid] = (count, now + pause)
        if len(self._recent) > _CHILDREN:
            self._recent.popitem(last=False)
