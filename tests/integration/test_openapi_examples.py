"""The examples that `/docs` offers to send."""

from rig import eventually


def test_every_route_that_takes_a_body_has_an_example_that_gets_a_real_answer(http):
    eventually(lambda: http.get("/readyz").json()["services"]["generator"] == "ready", seconds=600)
    replies = {}
    for path, operations in http.get("/openapi.json").json()["paths"].items():
        if "post" in operations:
            example = operations["post"]["requestBody"]["content"]["application/json"]["example"]
            replies[path] = http.post(path, json=example).raise_for_status().json()
            # A reply's first field is its answer.
            assert next(iter(replies[path].values())), path
    assert replies["/v1/swap"]["changed"]
    assert replies["/v1/transfer"]["results"][0]["changed"]
