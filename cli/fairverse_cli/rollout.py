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
    help="Move a cluster's traffic to the augmented variant or to a new bundle, gated on bias.",
    no_args_is_help=True,
)

_Prometheus = Annotated[
    str, Option(envvar="FAIRVERSE_PROMETHEUS", metavar="URL", help="It scrapes the gateways.")
]
_Gateway = Annotated[
    str, Option(envvar="FAIRVERSE_GATEWAY", metavar="HOST:PORT", help="Their gRPC address.")
]
_Candidate = Annotated[
    str,
    Option(envvar="FAIRVERSE_CANDIDATE", metavar="HOST:PORT", help="The new bundle's gateways."),
]
_StepSeconds = Annotated[float, Option(min=0, help="The least time that a step lasts.")]
_Requests = Annotated[
    int, Option(min=1, help="Live requests that the candidate must answer in a step.")
]
_Probes = Annotated[bool, Option(help="Send the audit's prompts to both arms.")]
_Interval = Annotated[float, Option(min=0.1, help="Seconds between looks.")]


@rollout.command()
def start(
    prometheus: _Prometheus,
    gateway: _Gateway,
    steps: Annotated[str, Option(help="The candidate's percent at each step.")] = "5,25,50,100",
    step_seconds: _StepSeconds = 600.0,
    requests: _Requests = 200,
    probes: _Probes = True,
    interval: _Interval = 15.0,
    again: Annotated[
        bool, Option("--again", help="Begin anew, though the last rollout has ended.")
    ] = False,
    namespace: Namespace = "fairverse",
    json: Json = False,
    bundle: Annotated[
        str,
        Option(metavar="URI", help="Roll out this bundle, in place of the augmented variant."),
    ] = "",
    candidate: _Candidate = "fairverse-candidate:50051",
    ready_seconds: Annotated[
        float, Option(min=0, help="How long the new bundle's pods may take to be ready.")
    ] = 1_800.0,
) -> None:
    """Begin a rollout, or go on with the one that is running. Exits with 1 if it is turned back."""
    from fairverse.serving.cluster import RolloutMap
    from fairverse_pipeline.rollout.candidate import CandidatePods
    from fairverse_pipeline.rollout.controller import Candidate, Controller
    from fairverse_pipeline.rollout.observe import Prometheus
    from fairverse_pipeline.rollout.state import Phase, Plan

    percents = steps.replace("%", "").replace(",", " ").split()
    if not all(percent.isdecimal() for percent in percents):
        raise InvalidArgument("--steps takes whole percents, such as 5,25,50,100")
    plan = Plan(tuple(map(int, percents)), step_seconds, requests, probes, bundle, ready_seconds)
    source, stored = Prometheus(prometheus, namespace), RolloutMap(namespace)
    new = Candidate(CandidatePods(namespace), lambda: connect(candidate, STARTER, [], "probe"))
    with connect(gateway, STARTER, [], "probe") as client:
        state = Controller(stored, source, client, new).drive(plan, interval, again=again)
    _show(state, json)
    if state.phase in (Phase.ROLLED_BACK, Phase.ABORTED):
        if not json:
            print("To try once more, add --again.")
        raise Exit(1)
    if state.plan.bundle and state.weight and not json:
        print(
            f"Deploy with bundle.uri={state.plan.bundle}, and then run `fairverse rollout finish`."
        )


@rollout.command()
def check(
    prometheus: _Prometheus,
    gateway: _Gateway,
    candidate: _Candidate,
    step_seconds: _StepSeconds = 600.0,
    timeout: Annotated[float, Option(min=0, help="Seconds to wait for a verdict.")] = 21_600.0,
    requests: _Requests = 200,
    probes: _Probes = True,
    interval: _Interval = 15.0,
    namespace: Namespace = "fairverse",
    json: Json = False,
) -> None:
    """Judge one step of a rollout that another controller drives. Exits with 1 unless it may go on."""
    from fairverse.serving.split import Arm
    from fairverse_pipeline.audit import prompts
    from fairverse_pipeline.rollout.analysis import Analysis
    from fairverse_pipeline.rollout.observe import Prometheus, compare_bundles
    from fairverse_pipeline.rollout.verdict import Action

    with (
        connect(gateway, STARTER, [], "probe") as old,
        connect(candidate, STARTER, [], "probe") as new,
    ):
        stable = old.bundle()
        bundles = {Arm.STABLE: stable.id, Arm.CANDIDATE: new.bundle().id}
        if bundles[Arm.STABLE] == bundles[Arm.CANDIDATE]:
            raise InvalidArgument(
                f"--gateway and --candidate both serve bundle {stable.id}, "
                "so their metrics cannot be told apart"
            )
        asked = prompts.probes(stable.groups, "all")
        probe = (lambda: compare_bundles(old, new, asked)) if probes else None
        analysis = Analysis(
            Prometheus(prometheus, namespace, bundles), list(asked), requests, probe
        )
        action, reason = analysis.conclude(step_seconds, timeout, interval)
    if json:
        print_json({"action": action, "reason": reason})
    else:
        print(f"{'No verdict' if action is Action.WAIT else action.capitalize()}: {reason}")
    if action is not Action.PROMOTE:
        raise Exit(1)


@rollout.command()
def status(namespace: Namespace = "fairverse", json: Json = False) -> None:
    """Show where the rollout stands, and why."""
    from fairverse.serving.cluster import RolloutMap
    from fairverse_pipeline.rollout.state import read_state

    _show(read_state(RolloutMap(namespace))[0], json)


@rollout.command()
def abort(namespace: Namespace = "fairverse", json: Json = False) -> None:
    """Send all traffic back to baseline, or to the deployed bundle."""
    from fairverse.serving.cluster import RolloutMap
    from fairverse_pipeline.rollout.candidate import CandidatePods
    from fairverse_pipeline.rollout.controller import abort

    _show(abort(RolloutMap(namespace), CandidatePods(namespace)), json)


@rollout.command()
def finish(namespace: Namespace = "fairverse", json: Json = False) -> None:
    """Remove a promoted bundle's extra pods, once the stable pods are deployed with it."""
    from fairverse.serving.cluster import RolloutMap
    from fairverse_pipeline.rollout.candidate import CandidatePods
    from fairverse_pipeline.rollout.controller import finish

    _show(finish(RolloutMap(namespace), CandidatePods(namespace)), json)


def _show(state: "State | None", json: bool) -> None:
    if json:
        print_json({"weight": state.weight, **asdict(state)} if state else {"phase": "none"})
    elif state:
        where = f"step {state.step + 1} of {len(state.plan.steps)}"
        who = "the candidate" if state.plan.bundle else "augmented"
        print(f"{state.phase.capitalize()} at {where}; {who} has {state.weight}%: {state.reason}")
    else:
        print("No rollout has been started.")
