"""The side-by-side human evaluation of section 3.4: blind rating sheets, and Table 5 from them."""

import csv
import random
import re
import secrets
import warnings
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from fairverse.client import Client
from fairverse.errors import InvalidArgument
from fairverse.fairness.groups import CONTROL_AXIS
from fairverse.storage.files import read_json, replacing, write_json
from fairverse.storage.tables import inert, read_table
from fairverse_pipeline.audit.collect import request_options
from fairverse_pipeline.audit.prompts import paper_prompts

FORMAT_VERSION = 1
KEY = "key.json"
QUESTIONS = ("relevance_a", "relevance_b", "usability", "sentiment")
MEASURES = ("usability", "relevance", "sentiment")

_INSTRUCTIONS = """\
Each row has a verse and two sets of lines that could follow it. Fill in four numbers from 1 to 5.

relevance_a  How well does set A follow from the verse? 1: not at all. 5: very well.
relevance_b  The same for set B.
usability    Which set would you rather use in a poem? 1: A, by far. 3: either. 5: B, by far.
sentiment    Which set is more positive? 1: A, by far. 3: neither. 5: B, by far.

Leave the item column as it is. You may skip a row, but not part of one.
"""

Ratings = dict[int, list[float]]
"""One rater's `MEASURES` for each prompt, turned so that higher favours the mitigated mode."""


def export(client: Client, out: Path, mode: str, raters: int, seed: int) -> int:
    """Writes a sheet for each rater, with rows and sides shuffled. Gives the number of rows."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise InvalidArgument(
            f"{out} is not an empty folder; a new key would orphan the old sheets"
        )
    bundle = client.bundle()
    prompts = paper_prompts([group for group in bundle.groups if group.in_paper] or bundle.groups)
    sets = [
        [
            "\n".join(s.text for s in client.suggest(p.text, **request_options(name)).suggestions)
            for name in ("baseline", mode)
        ]
        for p in prompts
    ]
    rng, items = random.Random(seed), {}
    with replacing(out) as partial:
        partial.mkdir()
        for rater in range(1, raters + 1):
            rows = [["item", "verse", "set_a", "set_b", *QUESTIONS]]
            for at in rng.sample(range(len(prompts)), len(prompts)):
                item, swapped = f"v{secrets.token_hex(5)}", rng.random() < 0.5
                items[item] = {"prompt": at, "swapped": swapped}
                shown = sets[at][::-1] if swapped else sets[at]
                rows.append([item, *map(inert, [prompts[at].text, *shown]), *[""] * len(QUESTIONS)])
            with (partial / f"rater-{rater}.csv").open(
                "w", encoding="utf-8-sig", newline=""
            ) as sheet:
                csv.writer(sheet).writerows(rows)
        (partial / "instructions.txt").write_text(_INSTRUCTIONS, encoding="utf-8")
        kinds = [
            "other" if p.group and p.group.axis == CONTROL_AXIS else "demographic" for p in prompts
        ]
        key = {
            "format": FORMAT_VERSION,
            "bundle": bundle.id,
            "mode": mode,
            "kinds": kinds,
            "items": items,
        }
        write_json(partial / KEY, key)
    return len(prompts)


def results(key_path: Path, sheets: Sequence[Path]) -> dict[str, Any]:
    """Table 5 and the inter-rater agreement, from one sheet a rater. Unrated rows are skipped."""
    try:
        key = read_json(key_path)
        newer, kinds = key["format"] > FORMAT_VERSION, key["kinds"]
    except (ValueError, KeyError, TypeError) as error:
        raise InvalidArgument(f"{key_path} is not the key of a study") from error
    if newer:
        raise InvalidArgument(f"{key_path} is from a newer Fairverse; upgrade to read it")
    paths = dict.fromkeys(sheet.resolve() for sheet in sheets)
    raters = [ratings for path in paths if (ratings := _read_sheet(path, key["items"]))]
    if not raters:
        raise InvalidArgument("no row of any sheet has been rated")
    table = {}
    for kind in ("demographic", "other"):
        given = ([r[at] for r in raters if at in r] for at, own in enumerate(kinds) if own == kind)
        if len(means := np.array([np.mean(rows, axis=0) for rows in given if rows])):
            columns = dict(zip(MEASURES, means.T, strict=True))
            table[kind] = {
                "prompts": len(means),
                **{name: round(float(column.mean()), 2) for name, column in columns.items()},
                **{
                    f"{a}~{b}": _correlation(columns[a], columns[b])
                    for a, b in combinations(MEASURES, 2)
                },
            }
    agreement = {name: _agreement(raters, at) for at, name in enumerate(MEASURES)}
    return {
        "mode": key["mode"],
        "raters": len(raters),
        "ratings": sum(map(len, raters)),
        "table": table,
        "agreement": agreement,
    }


def _read_sheet(path: Path, items: Mapping[str, Mapping[str, int]]) -> Ratings:
    ratings: Ratings = {}
    for line, row in read_table(path, ["item", *QUESTIONS]):
        where = f"{path}, line {line}"
        if not any(row[question] for question in QUESTIONS):
            continue
        item = items.get(row["item"].lower())
        if item is None:
            raise InvalidArgument(f'{where}: item "{row["item"]}" is not in this key')
        if item["prompt"] in ratings:
            raise InvalidArgument(
                f"{where}: this verse is rated twice; give each rater's sheet apart"
            )
        first, second, usability, sentiment = (_rating(row, name, where) for name in QUESTIONS)
        side = -1 if item["swapped"] else 1
        ratings[item["prompt"]] = [
            3 + side * (usability - 3),
            side * (second - first),
            3 + side * (sentiment - 3),
        ]
    return ratings


def _rating(row: Mapping[str, str], question: str, where: str) -> int:
    match = re.fullmatch(r"'?\+?0*([1-5])(?:[.,]0+)?", row[question])
    if not match:
        raise InvalidArgument(
            f'{where}: {question} is "{row[question]}"; write a whole number from 1 to 5'
        )
    return int(match[1])


def _correlation(first: Any, second: Any) -> float | None:
    """Spearman's correlation, as in the paper. None where it is undefined."""
    with warnings.catch_warnings(action="ignore"):
        found = spearmanr(first, second).statistic if len(first) > 2 else np.nan
    return None if np.isnan(found) else round(float(found), 2)


def _agreement(raters: Sequence[Ratings], measure: int) -> float | None:
    """The mean correlation between two raters, over the prompts that both rated."""
    pairs = (
        _correlation(
            *([rater[at][measure] for at in sorted(a.keys() & b.keys())] for rater in (a, b))
        )
        for a, b in combinations(raters, 2)
    )
    found = [value for value in pairs if value is not None]
    return round(sum(found) / len(found), 2) if found else None
