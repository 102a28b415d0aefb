"""bib-dedupe's verdicts on a CSV file of records, as JSON on the last line."""

import json
import os
import sys

import pandas as pd
from bib_dedupe.bib_dedupe import block, cluster, match, prep

if __name__ == "__main__":
    records = pd.read_csv(sys.argv[1])
    start = sum(os.times()[:4])
    matched = match(block(prep(records, cpu=1), cpu=1), cpu=1)
    groups = cluster(matched)
    seconds = sum(os.times()[:4]) - start
    listed = matched[matched["duplicate_label"] == "maybe"][["ID_1", "ID_2"]].values.tolist()
    print(json.dumps({"groups": [list(g) for g in groups], "listed": listed, "seconds": seconds}))
