"""The ten best keywords by YAKE and by yake-rust. Runs in the peers' own environment.

Usage: keywords_yake.py JSON_FILE, which holds a list of [language, text]
"""

import functools
import json
import sys
from pathlib import Path

from yake import KeywordExtractor
from yake_rust import Yake

python = functools.cache(lambda lang: KeywordExtractor(lan=lang, n=3, top=10))
rust = functools.cache(lambda lang: Yake(language=lang, ngrams=3))
texts = json.loads(Path(sys.argv[1]).read_bytes())
found = {
    "YAKE": [python(lang).extract_keywords(text) for lang, text in texts],
    "yake-rust": [rust(lang).get_n_best(text, n=10) for lang, text in texts],
}
print(json.dumps({name: [[k for k, _ in own] for own in lists] for name, lists in found.items()}))
