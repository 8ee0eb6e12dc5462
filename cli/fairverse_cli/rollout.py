"""`fairverse rollout`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option, Typer

from fairverse.errors import InvalidArgument
from fairverse.serving.settings import STARTER
from fairverse_cli.options import Json, Namespace, connect, print_json

if TYPE_CHECKING:
    from fairverse_pipeline.rollout.state import State

rollout = Typer(
    help="Move a cluster's traffic from baseline to augmented, gated on bias.", no_args_is_help=True
)


@rollout.command()
def start(
    prometheus: Annotated[
        str, Option(envvar="FAIRVERSE_PROMETHEUS", metavar="URL", help="It scrapes the gateways.")
    ],
    gateway: Annotated[
        str, Option(envvar="FAIRVERSE_GATEWAY", metavar="HOST:PORT", help="Their gRPC address.")
    ],
    steps: Annotated[
        str, Option(help="The augmented variant's percent at each step.")
    ] = "5,25,50,100",
    step_seconds: Annotated[float, Option(min=0, help="The least time that a step lasts.")] = 600.0,
    requests: Annotated[
        int, Option(min=1, help="Live requests that augmented must answer in a step.")
    ] = 200,
    probes: Annotated[bool, Option(help="Send the audit's prompts to both variants.")] = True,
    interval: Annotated[float, Option(min=0.1, help="Seconds between looks.")] = 15.0,
    again: Annotated[
        bool, Option("--again", help="Begin anew, though the last rollout has ended.")
    ] = False,
    namespace: Namespace = "fairverse",
    json: Json = False,
) -> None:
    """Begin a rollout, or go on with the one that is running. Exits with 1 if it is turned back."""
    from fairverse.serving.cluster import RolloutMap
    from fairverse_pipeline.rollout.controller import Controller
    from fairverse_pipeline.rollout.observe import Prometheus
    from fairverse_pipeline.rollout.state import Plan

    percents = steps.replace("%", "").replace(",", " ").split()
    if not all(percent.isdecimal() for percent in percents):
        raise InvalidArgument("--steps takes whole percents, such as 5,25,50,100")
    plan = Plan(tuple(map(int, percents)), step_seconds, requests, probes)
    source, stored = Prometheus(prometheus), RolloutMap(namespace)
    with connect(gateway, STARTER, [], "probe") as client:
        state = Controller(stored, source, client).drive(plan, interval, again=again)
    _show(state, json)
    if not state.weight:
        if not json:
            print("To try once more, add --again.")
        raise Exit(1)


@rollout.command()
def status(namespace: Namespace = "fairverse", json: Json = False) -> None:
    """Show where the rollout stands, and why."""
    from fairverse.serving.cluster import RolloutMap
    from fairverse_pipeline.rollout.state import read_state

    _show(read_state(RolloutMap(namespace))[0], json)


@rollout.command()
def abort(namespace: Namespace = "fairverse", json: Json = False) -> None:
    """Send all traffic back to baseline."""
    from fairverse.serving.cluster import RolloutMap
    from fairverse_pipeline.rollout.controller import abort

    _show(abort(RolloutMap(namespace)), json)


def _show(state: "State | None", json: bool) -> None:
    if json:
        print_json({"weight": state.weight, **asdict(state)} if state else {"phase": "none"})
    elif state:
        where = f"step {state.step + 1} of {len(state.plan.steps)}"
        print(
            f"{state.phase.capitalize()} at {where}; augmented has {state.weight}%: {state.reason}"
        )
    else:
        print("No rollout has been started.")
