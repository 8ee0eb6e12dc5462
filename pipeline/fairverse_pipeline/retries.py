"""Tries a call again, with growing pauses, after a failure that may pass."""

import logging
import random
from collections.abc import Callable
from threading import Event

from tenacity import RetryCallState, Retrying, retry_if_exception_type

from fairverse.errors import DeadlineExceeded, FairverseError, Overloaded, Unavailable

_LONGEST_PAUSE = 10.0

log = logging.getLogger(__name__)


def retrying(
    stopping: Event, gives_up: Callable[[FairverseError, RetryCallState], bool]
) -> Retrying:
    def error_of(state: RetryCallState) -> FairverseError:
        error = state.outcome and state.outcome.exception()
        assert isinstance(error, FairverseError)
        return error

    def pause(state: RetryCallState) -> float:
        growing = min(0.25 * 2 ** min(state.attempt_number, 8), _LONGEST_PAUSE)
        return max(error_of(state).retry_after, growing) * random.uniform(1, 1.3)

    def warn(state: RetryCallState) -> None:
        if state.attempt_number == 1:
            log.warning("waiting, because %s", error_of(state))

    def stop(state: RetryCallState) -> bool:
        return stopping.is_set() or gives_up(error_of(state), state)

    def sleep(seconds: float) -> None:
        stopping.wait(seconds)

    kinds = retry_if_exception_type((Overloaded, Unavailable, DeadlineExceeded))
    return Retrying(sleep, stop, pause, kinds, before_sleep=warn, reraise=True)
