"""A service's log: one JSON object a line, with the id of the request that it is about."""

import json
import logging
from datetime import UTC, datetime

from fairverse.serving import caller

_requests = logging.getLogger("fairverse.requests")


class _Json(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(
            {
                "time": datetime.fromtimestamp(record.created, UTC).isoformat(
                    timespec="milliseconds"
                ),
                "level": record.levelname.lower(),
                "service": self._service,
                "request_id": caller.current().request_id,
                "message": record.getMessage(),
                **getattr(record, "fields", {}),
            }
        )


def log_as_json(service: str, *, requests: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json(service))
    logging.basicConfig(handlers=[handler], force=True)
    _requests.setLevel(logging.INFO if requests else logging.WARNING)


def log_request(method: str, code: str, seconds: float) -> None:
    if _requests.isEnabledFor(logging.INFO):
        fields = {"method": method, "code": code, "ms": round(1000 * seconds, 1)}
        who = caller.current()
        for request_id in (who.request_id, *who.companions):
            _requests.info("answered", extra={"fields": {"request_id": request_id, **fields}})
