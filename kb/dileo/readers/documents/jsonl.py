import json
from pathlib import Path

from dileo.errors import Problem
from dileo_mining.text.document import Document


def read(path: Path, problems: list[Problem]) -> list[Document]:
    rows = [json.loads(line) for line in path.read_text("utf-8-sig").split("\n") if line.strip()]
    return [Document(str(row["id"]), row["text"], row.get("lang")) for row in rows]
