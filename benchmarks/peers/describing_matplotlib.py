"""Draw what `dileo describe` does: SHEET FOLDER FORMATS ROWS COLUMNS FACET..."""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

plt.switch_backend("agg")
sheet, folder, formats, rows, columns, *facets = sys.argv[1:]
frame = pd.read_csv(sheet)


def values(column):
    return frame[column].dropna().astype(str).str.lower().str.split("[,;]").explode().str.strip()


def save(name):
    for suffix in formats.split(","):
        plt.savefig(Path(folder, f"{name}.{suffix}"), dpi=300, bbox_inches="tight")
    plt.close()


frame["Year"].value_counts().sort_index().plot.bar(figsize=(3.5, 2.1))
save("years")
for number, facet in enumerate(facets):
    counts = values(facet).value_counts()[:24]
    counts[::-1].plot.barh(figsize=(3.5, 0.6 + 0.19 * len(counts)))
    save(number)
for other in (columns, "Year"):
    pairs = values(rows).to_frame("y").join(values(other).rename("x"), how="inner")
    cells = pairs.value_counts().reset_index()
    plt.figure(figsize=(7, 6))
    plt.scatter(cells["x"], cells["y"], s=cells["count"] * 30)
    for y, x, count in cells.itertuples(index=False):
        plt.annotate(count, (x, y), ha="center", va="center")
    save(other)
