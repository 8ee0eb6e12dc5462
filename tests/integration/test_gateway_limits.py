"""A gateway's own limits, with no model behind it."""

import asyncio
import socket
from urllib.parse import urlsplit

import httpx
import redis

from fairverse import api
from fairverse.serving import deadline
from fairverse.serving.rpc import calls
from fairverse.serving.settings import GENERATOR, MODEL_SERVICES, Settings
from fairverse.storage.bundle import Bundle
from fairverse_gateway.backends import Backends
from rig import Served, free_port, redis_server
from scripted_rig import scripted


def no_services():
    return {name: f"127.0.0.1:{free_port()}" for name in (*MODEL_SERVICES, GENERATOR)}


def test_a_stalled_upload_is_answered_and_gives_up_its_slot():
    flags = (f"--{name}={address}" for name, address in no_services().items())
    with Served("--service=gateway", "--in-flight=1", "--read-timeout=0.3", *flags) as gateway:
        address = urlsplit(gateway.http)
        with socket.create_connection((address.hostname, address.port), timeout=60) as stalled:
            stalled.sendall(b"POST /v1/scan HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n{")
            answer = stalled.makefile("rb").read()
        assert answer.startswith(b"HTTP/1.1 408") and b"DEADLINE_EXCEEDED" in answer
        reply = httpx.post(f"{gateway.http}/v1/scan", json={"texts": ["sea"]}, trust_env=False)
        assert reply.json()["scans"][0]["syllables"] == 1


def test_every_request_in_flight_is_served_by_redis_at_once(monkeypatch):
    monkeypatch.setattr("fairverse_gateway.cache._REDIS_TIMEOUT", 60)
    port = free_port()

    async def burst():
        settings = Settings(redis=f"redis://127.0.0.1:{port}", in_flight=120, **no_services())
        backends = Backends(Bundle.open(), settings)
        await backends.store.put({"verse": b"kept"})
        found = await asyncio.gather(*(backends.store.get(["verse"]) for _ in range(150)))
        with redis.Redis(host="127.0.0.1", port=port) as store:
            connections = len(store.client_list()) - 1
        await backends.close()
        return found, connections

    with redis_server(port):
        assert asyncio.run(burst()) == ([[b"kept"]] * 150, 120)


def test_large_searches_to_a_busy_service_fail_neither_each_other_nor_a_small_one():
    async def search(_):
        await asyncio.sleep(0.05)
        return api.Suggestions([])

    async def search_many(request):
        return api.SearchManyResponse([api.Suggestions([]) for _ in request.searches])

    async def together(address):
        backends = Backends(Bundle.open(), Settings(**no_services() | {"retrieval": address}))
        large = ("海" * 1_000,) * 800
        async with deadline.within(60):
            found = await asyncio.gather(
                *(
                    backends.search(
                        api.SearchRequest(f"Verse {n}", variant="baseline", exclude=own)
                    )
                    for n, own in enumerate([(), (), (), large, large, ()])
                )
            )
        await backends.close()
        return found

    with scripted("retrieval", {calls.SEARCH: search, calls.SEARCH_MANY: search_many}) as address:
        assert asyncio.run(together(address)) == [[]] * 6
