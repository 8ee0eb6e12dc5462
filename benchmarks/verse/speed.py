"""Times the generator against transformers and llama-server, and a stream's first line.

    python benchmarks/verse/speed.py [--bundle DIR] [--rounds N] [--only tokens|stream]

Each round gives one poem to every system in turn, so a ratio compares moments close together.
The generator must meet a length, and then a rhyme too. Only the tokens of its finished lines count,
and not those of the branches that it searches for a rhyme.
The peers sample freely, as many candidates of that mean length. Every time includes the prefix.
"""

import argparse
import csv
import json
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from operator import truediv
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

import httpx
from llama import llama_server

from fairverse.api import GenerateRequest
from fairverse.client import Client
from fairverse.errors import Unavailable
from fairverse.serving.host import threads
from fairverse.serving.settings import STARTER
from fairverse.verse.prosody import Rhyme
from fairverse_generator.decoding.choice import Sampling
from fairverse_generator.decoding.sampler import Sampler
from fairverse_generator.forms import Forms
from fairverse_generator.runtime.token_tree import ROOT, TokenTree
from fairverse_generator.screening import Screen, poem_of
from fairverse_generator.writer import WIDTH, Writer
from fairverse_models.hub import base_folder
from fairverse_models.spec import ModelSpec

Peer = Callable[[list[int], int], int]
"""Given a prompt and a length, it writes the candidates and counts their tokens."""

_OURS = ("fairverse", "fairverse with a rhyme")
_SYLLABLES, _LINES = 10, 10
_TOKENS_A_SLOT = 128
_SECONDS_TO_LOAD = 600


def read_requests() -> list[GenerateRequest]:
    with Path(__file__).with_name("openings.tsv").open(encoding="utf-8") as stream:
        return [
            GenerateRequest(
                row["second"],
                context=(row["first"],),
                poets=(row["poet"],),
                rhyme_with=row["first"],
                syllables=_SYLLABLES,
            )
            for row in csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)
        ]


def decode(writer: Writer, request: GenerateRequest, width: int) -> list[int]:
    """Each finished line's tokens, its newline among them."""
    screen, voices, prompts = (
        Screen(request, writer.quotations),
        writer.voices,
        writer.model.prompts,
    )
    rows = list(map(voices.row, request.poets))
    grade = Rhyme.FULL if request.rhyme_with else Rhyme.NONE
    forms = Forms(request, screen, rows, writer.dictionary, voices, prompts)(grade)
    tree = TokenTree(writer.model)
    prefix = tree.add_all(ROOT, prompts.poem(poem_of(request)))
    jobs = [(prefix, form) for form in islice(forms, width)]
    drafts = Sampler(tree, voices, writer.sampling_for(request), request.seed).draw(
        jobs, width, lambda: [prefix]
    )
    return [len(draft.log_probabilities) for draft in drafts]


def transformers_peer(folder: Path, width: int) -> Peer:
    """The base with the adapter merged, in float32."""
    import torch
    from transformers import AutoModelForCausalLM

    from fairverse_models import lora

    torch.set_num_threads(threads())
    body = lora.load(folder).merge_and_unload()
    base = base_folder(ModelSpec.read(folder).base)
    model = AutoModelForCausalLM.from_pretrained(base, config=body.config, dtype=torch.float32)
    model.model = body

    def generate(prompt: list[int], length: int) -> int:
        tokens = torch.tensor([prompt])
        written = model.generate(
            tokens,
            attention_mask=torch.ones_like(tokens),
            do_sample=True,
            temperature=Sampling.temperature,
            num_return_sequences=width,
            min_new_tokens=length,
            max_new_tokens=length,
            pad_token_id=model.config.eos_token_id,
        )
        return written[:, len(prompt) :].numel()

    return generate


@contextmanager
def llama_peer(program: str, folder: Path, width: int) -> Iterator[Peer]:
    """The base in Q8_0. One request fills every slot, and the slots share the prompt's cache."""
    flags = ["--parallel", width, "--ctx-size", width * _TOKENS_A_SLOT, "--kv-unified"]
    with llama_server(program, ModelSpec.read(folder).base, *flags, "--threads", threads()) as url:

        def generate(prompt: list[int], length: int) -> int:
            body = {
                "prompt": prompt,
                "n_cmpl": width,
                "n_predict": length,
                "ignore_eos": True,
                "cache_prompt": True,
                "temperature": Sampling.temperature,
            }
            reply = httpx.post(f"{url}/completion", json=body, timeout=600, trust_env=False)
            return sum(line["tokens_predicted"] for line in reply.raise_for_status().json())

        yield generate


def spread(values: Sequence[float]) -> dict[str, float]:
    return {f.__name__: round(f(values), 2) for f in (median, min, max)}


def time_tokens(folder: Path, program: str, rounds: int, width: int) -> dict[str, object]:
    writer, (first, *requests) = Writer(folder), read_requests()
    prompts = writer.model.prompts
    with llama_peer(program, folder, width) as llama:
        peers = {"transformers": transformers_peer(folder, width), "llama-server": llama}
        decode(writer, first, width)
        for peer in peers.values():
            peer([prompts.start, prompts.newline], 2)
        speeds: dict[str, list[float]] = {name: [] for name in (*_OURS, *peers)}
        finished = 0
        for request in requests:
            started = perf_counter()
            # A poem whose end word has no full rhyme gives nothing to time.
            if not (lengths := decode(writer, request, width)):
                continue
            speeds["fairverse with a rhyme"].append(sum(lengths) / (perf_counter() - started))
            started = perf_counter()
            lengths = decode(writer, replace(request, rhyme_with=""), width)
            speeds["fairverse"].append(sum(lengths) / (perf_counter() - started))
            finished += len(lengths)
            prompt = [*prompts.poem(poem_of(request)), prompts.newline]
            for name, peer in peers.items():
                started = perf_counter()
                tokens = peer(prompt, round(sum(lengths) / len(lengths)))
                speeds[name].append(tokens / (perf_counter() - started))
            if len(speeds["fairverse"]) == rounds:
                break
    return {
        "candidates": width,
        "share finished": round(finished / (width * len(speeds["fairverse"])), 2),
        "tokens a second": {name: spread(own) for name, own in speeds.items()},
        "ratios": {
            f"{own} over {peer}": spread(list(map(truediv, speeds[own], speeds[peer])))
            for own in _OURS
            for peer in peers
        },
    }


@contextmanager
def served(bundle: Path) -> Iterator[Client]:
    """A client of `fairverse serve`, once its generator has written a line."""
    command = [sys.executable, "-m", "fairverse", "serve", f"--bundle={bundle}", "--no-cache"]
    ports = ["--http-port=0", "--grpc-port=0"]
    with subprocess.Popen([*command, *ports], stdout=subprocess.PIPE, text=True) as process:
        try:
            if not (ready := re.search(r"gRPC (\S+)", process.stdout.readline())):
                sys.exit("fairverse serve did not start")
            with Client(ready[1]) as client:
                limit = perf_counter() + _SECONDS_TO_LOAD
                while True:
                    try:
                        client.write(about="morning", k=1)
                        break
                    except Unavailable as error:
                        if "could not" in str(error) or perf_counter() > limit:
                            raise
                        sleep(0.5)
                yield client
        finally:
            process.send_signal(signal.SIGTERM)


def time_stream(bundle: Path, rounds: int) -> dict[str, object]:
    """With no constraints. A stream that ends before its tenth line is counted, and not timed."""
    with served(bundle) as client:
        streams = []
        for request in read_requests()[:rounds]:
            started = perf_counter()
            lines = client.write_stream(request.verse, _LINES, context=request.context)
            streams.append([perf_counter() - started for _ in lines])
    if not (whole := [times for times in streams if len(times) == _LINES]):
        sys.exit(f"no stream reached {_LINES} lines")
    return {
        "short streams": len(streams) - len(whole),
        "seconds to the first line": spread([times[0] for times in whole]),
        "seconds to the tenth": spread([times[-1] for times in whole]),
        "first over tenth": spread([times[0] / times[-1] for times in whole]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--bundle", type=Path, default=STARTER)
    parser.add_argument("--model", type=Path, help="for tokens: a folder other than the bundle's")
    parser.add_argument("--llama-server", default="llama-server", help="the program")
    parser.add_argument("--rounds", type=int, default=5, choices=range(1, 51), metavar="N")
    parser.add_argument("--width", type=int, default=WIDTH, choices=range(2, 65), metavar="N")
    parser.add_argument("--only", choices=("tokens", "stream"))
    options = parser.parse_args()
    print(json.dumps({"threads": threads(), "rounds": options.rounds}), flush=True)
    if options.only != "stream":
        if not (program := shutil.which(options.llama_server)):
            parser.error(
                f"{options.llama_server} is not installed; conda-forge has it in llama.cpp"
            )
        folder = options.model or options.bundle / "generator"
        found = time_tokens(folder, program, options.rounds, options.width)
        print(json.dumps(found, indent=2), flush=True)
    if options.only != "tokens":
        print(json.dumps(time_stream(options.bundle, options.rounds), indent=2))


if __name__ == "__main__":
    main()
