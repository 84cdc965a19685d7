"""Compares a key in auron's report with exact answers."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from decimal import Decimal, InvalidOperation
from typing import Any

from peers import Rows

DISTINCT_ERROR = 0.02
# Each engine spells these in its own way, so only their counts are compared.
UNNAMED = {"binary", "uuid"}


def holds(estimate: Any, count: int) -> bool:
    return bool(estimate["low"] <= count <= estimate["high"])


def meaning(value: object) -> object:
    """Returns what the spellings of one value have in common."""
    if value is None:
        return None
    with suppress(InvalidOperation):
        return Decimal(str(value))
    with suppress(ValueError):
        return datetime.fromisoformat(str(value)).replace(tzinfo=None)
    return str(value).lower()


def top_problems(key: Any, rows: Rows, floor: int = 0) -> Iterator[str]:
    """Compares auron's heaviest keys with a peer's.

    Given auron's floor, keys whose rows are closer than that may change places.
    """
    estimates = [group["rows"] for group in key["top"]]
    listed = {tuple(map(meaning, group["value"])): group["rows"] for group in key["top"]}
    least = floor and floor + estimates[-1]["estimate"]
    for rank, (*values, text) in enumerate(rows):
        count, found = int(text), listed.get(tuple(map(meaning, values)))
        places = estimates if floor else estimates[rank : rank + 1]
        if count > least and not any(holds(estimate, count) for estimate in places):
            yield f"the key of rank {rank} has {count} rows, and auron lists none such"
        # Keys that tie with the last one listed may differ.
        due = count > max(least, int(rows[-1][-1])) and not UNNAMED & set(key["types"])
        if (found or due) and not (found and holds(found, count)):
            yield f"{values} has {count} rows, and auron gives {found}"


def total_problems(table: Any, key: Any, totals: dict[str, int]) -> Iterator[str]:
    for name, estimate in (("rows", table["rows"]), ("nulls", key["nulls"])):
        if not estimate["low"] == totals[name] == estimate["high"]:
            yield f"there are {totals[name]} {name}, and auron gives {estimate}"
    if abs(key["distinct"]["estimate"] - totals["distinct"]) > DISTINCT_ERROR * totals["distinct"]:
        yield f"there are {totals['distinct']} keys, and auron gives {key['distinct']}"
