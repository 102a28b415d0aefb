"""Replay a review with ASReview's default model. Runs in the peer's own environment.

Usage: screening_asreview.py SHEET LABEL_COLUMN INCLUDED_ROW EXCLUDED_ROW
"""

import json
import sys
import time

import pandas as pd
from asreview import ActiveLearningCycle, Simulate
from asreview.models.models import get_ai_config

sheet, label, *first = sys.argv[1:]
records = pd.read_csv(sheet).fillna({"title": "", "abstract": ""})
start = time.process_time()
cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
simulation = Simulate(records, records[label], cycle, print_progress=False)
simulation.label([int(row) for row in first])
simulation.review()  # stops at the last included record
order = simulation._results["record_id"].astype(int).tolist()
print(json.dumps({"order": order, "cpu": time.process_time() - start}))
