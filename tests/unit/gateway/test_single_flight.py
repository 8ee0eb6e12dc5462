import asyncio

from fairverse_gateway.single_flight import SingleFlight


def test_identical_requests_in_flight_are_computed_once_and_a_failure_is_not_shared():
    asked = []

    async def compute(keys):
        asked.append(keys)
        await asyncio.sleep(0.01)
        if "bad" in keys:
            raise ValueError
        return [key.upper() for key in keys]

    async def together(*requests):
        flights = SingleFlight()
        return await asyncio.gather(
            *(flights.share("", keys, compute) for keys in requests), return_exceptions=True
        )

    assert asyncio.run(together("ab", "bc", "a")) == [["A", "B"], ["B", "C"], ["A"]]
    assert asked == [("a", "b"), ("c",)]
    assert asyncio.run(together(["a", "bad"], ["a"]))[1] == ["A"]
