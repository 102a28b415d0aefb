"""LaTeX in a BibTeX field, as Unicode.

Exports mix LaTeX with raw text: a bare %, & or $ is the character itself. So the commands are
found here, and converted one at a time.
"""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

_LETTER = r"(?:\\[ijoOlL](?![a-zA-Z])|[^\W\d_])"
_MARKUP = re.compile(
    rf"""
    (?P<accent>\\(?:[`'^"~=.]|[cuvHkrdb](?![a-zA-Z]))\ ?(?:\{{\ ?{_LETTER}\ ?\}}|{_LETTER}))
    | \\url\{{(?P<verbatim>[^{{}}]*)\}}
    | \\href\{{[^{{}}]*\}}
    | (?P<command>\\[a-zA-Z]+)(?P<space>\ ?)
    | \\(?P<escaped>.)
    | [{{}}] | ---? | `` | '' | (?<=[^\W\d]|[.}}])~(?=[\w\\{{(])
    """,
    re.VERBOSE,
)
_MATH = re.compile(
    r"(?<![\\\w])\$(?! )([^$]{1,200})(?<![\\ ])\$(?!\d)"
    r"|(?<!\\)\$([_^\\][^$]{1,200})(?<!\\)\$"  # CO$_2$
)
_SIGNS = {"--": "–", "---": "—", "``": "“", "''": "”", "~": " "}
_ESCAPED = {"\\": " ", ",": " ", ";": " ", "-": "", "/": "", "!": "", "(": "", ")": ""}
_NAMED = {
    "textbackslash": "\\",
    "textasciitilde": "~",
    "textasciicircum": "^",
    "textbar": "|",
    "textbraceleft": "{",
    "textbraceright": "}",
    "textless": "<",
    "textgreater": ">",
    "textunderscore": "_",
    "th": "þ",
    "TH": "Þ",
    "LaTeX": "LaTeX",
    "TeX": "TeX",
    **dict.fromkeys(["em", "it", "bf", "sc", "rm", "tt", "sl", "sf", "relax", "itshape"], ""),
}


def to_unicode(text: str) -> str:
    if "$" in text:
        text = _MATH.sub(lambda found: f"{{{found[1] or found[2]}}}", text)
    if any(sign in text for sign in ("\\", "{", "}", "--", "``", "''", "~")):
        return _MARKUP.sub(_replacement, text)
    return text


def _replacement(found: re.Match[str]) -> str:
    if found["accent"]:
        return _converted(re.sub(r"(?<=.)\\([ij])", r"{\1}", found["accent"]))
    if found["escaped"]:
        return _ESCAPED.get(found["escaped"], found["escaped"])
    if not found["command"]:
        return found["verbatim"] or _SIGNS.get(found[0], "")
    name = found["command"][1:]
    symbol = _NAMED[name] if name in _NAMED else _converted(found["command"])
    if name in _NAMED or len(symbol) == 1:
        # TeX drops the space after a command, but only the one after a letter is meant to go.
        joins = not symbol or (symbol.isalpha() and len(name) <= 2 and symbol < "\u0370")
        return symbol + ("" if joins else found["space"])
    takes_argument = found.string.startswith("{", found.end())
    return "" if takes_argument else found[0]


@lru_cache(maxsize=4096)
def _converted(command: str) -> str:
    try:
        text: str = _converter().latex_to_text(command)
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):  # it wanted arguments
        return ""
    return "" if unicodedata.combining(text.strip()[:1] or " ") else text.strip()


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()
