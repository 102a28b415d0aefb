from pathlib import Path

from dileo_mining.text.document import Document


def read(path: Path) -> Document:
    return Document(path.stem, path.read_text("utf-8-sig"))
