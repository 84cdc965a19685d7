"""Prints exact totals of some questions, as Polars counts them. Nothing times this.

Usage: totals.py QUESTIONS [join]. With join, it also counts the rows of the two keys' inner join.
"""

import json
import sys

import polars as pl
from peers import Question, polars_counts


def main(questions: list[Question], is_join: bool) -> None:
    totals, sides = [], []
    for q in questions:
        counts = polars_counts(q).with_columns(pl.col("len").cast(pl.Int64))
        counts = counts.collect(engine="streaming")
        present = counts.drop_nulls()
        rows = counts["len"].sum()
        nulls = rows - present["len"].sum()
        totals.append({"rows": rows, "nulls": nulls, "distinct": len(present)})
        sides += [present] if is_join else []
    output = None
    if is_join:
        left, right = sides
        right = right.cast(dict(left.schema))
        pairs = left.join(right, on=left.columns[:-1])
        output = (pairs["len"] * pairs["len_right"]).sum()
    print(json.dumps({"keys": totals, "output_rows": output}))


if __name__ == "__main__":
    main([Question(*q) for q in json.loads(sys.argv[1])], "join" in sys.argv[2:])
