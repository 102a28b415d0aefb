"""Whole processes on the SemEval papers, beside YAKE and yake-rust.

python benchmarks/keyword_speed.py PEER_PYTHON [PAPERS...]

PEER_PYTHON is an interpreter with peers/keywords.txt installed.
"""

import json
import sys
import tempfile
from pathlib import Path

from measure import DILEO, data_folder, process, table

READ = "import json, sys\ntexts = [json.loads(line)['text'] for line in open(sys.argv[1], 'rb')]\n"
PEERS = {
    "yake-rust": """from yake_rust import Yake
extractor = Yake(language='en', ngrams=3)
print([extractor.get_n_best(text, n=10) for text in texts])""",
    "YAKE": """from yake import KeywordExtractor
extractor = KeywordExtractor(lan='en', n=3, top=10)
print([extractor.extract_keywords(text) for text in texts])""",
}


def median_run(runs, *command):
    return sorted((process(*command) for _ in range(runs)), key=lambda used: used.cpu)[runs // 2]


def compare(peer_python, lines, path):
    path.write_bytes(b"\n".join(lines))
    words = sum(len(json.loads(line)["text"].split()) for line in lines)
    runs = 5 if len(lines) <= 10 else 1
    ours = median_run(runs, DILEO, "keywords", path, "--json")
    peers = [median_run(runs, peer_python, "-c", READ + code, path).cpu for code in PEERS.values()]
    cells = (f"{cpu:.2f} ({cpu / ours.cpu:.1f}×)" for cpu in peers)
    return len(lines), words, f"{ours.cpu:.2f}", *cells, round(ours.peak_mb)


if __name__ == "__main__":
    papers = (data_folder() / "keywords" / "en_semeval2010.jsonl").read_bytes().splitlines()
    sizes = map(int, sys.argv[2:] or (1, 10, 50, len(papers)))
    with tempfile.TemporaryDirectory() as folder:
        rows = (compare(sys.argv[1], papers[:n], Path(folder, "papers.jsonl")) for n in sizes)
        table(["Papers", "Words", "dileo, CPU s", *PEERS, "dileo, MB"], rows)
