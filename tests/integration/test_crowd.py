"""Batched requests through the running services."""

import json
from concurrent.futures import ThreadPoolExecutor

from rig import eventually


def test_in_a_crowd_each_request_keeps_its_own_answer_and_its_id(http, server_log):
    def ask(number):
        body = {"verse": f"A crowd of {number}", "k": number, "poets": ["Nobody"] * (number == 17)}
        return http.post("/v1/suggest", json=body, headers={"x-request-id": f"crowd-{number}"})

    with ThreadPoolExecutor(32) as threads:
        replies = dict(enumerate(threads.map(ask, range(1, 65)), 1))
    assert replies.pop(17).status_code == 400
    assert [len(reply.json()["suggestions"]) for reply in replies.values()] == list(replies)

    def searches():
        rows = [
            json.loads(line) for line in server_log.read_text().splitlines() if "crowd-" in line
        ]
        return [row for row in rows if row["service"] == "retrieval"]

    eventually(lambda: len({row["request_id"] for row in searches()}) == 64)
    assert "SearchMany" in {row["method"] for row in searches()}
