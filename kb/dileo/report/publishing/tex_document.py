"""Sections as a LaTeX document, which takes its tables and figures from the files beside it."""

from collections.abc import Iterable, Iterator

from dileo.report.cells import Table
from dileo.report.latex import escape
from dileo.report.publishing.sections import Section

_PREAMBLE = r"""% Build with: pdflatex results; bibtex results; then pdflatex results twice
\documentclass{article}
\usepackage[margin=25mm]{geometry}
\usepackage{array, booktabs, graphicx, iftex, longtable, url}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}
  \makeatletter
  \def\UTFviii@undefined@err#1{\PackageWarning{results}{This character needs LuaLaTeX}[?]}
  \makeatother
\else
  \usepackage{fontspec}
\fi
\setlength{\LTcapwidth}{\linewidth}
\setlength{\emergencystretch}{3em}
% At the size at which it was drawn, unless that is too large for the page.
\newcommand{\drawing}[2]{\begin{center}\begin{minipage}{\linewidth}\centering
  \sbox0{\includegraphics{#1}}%
  \includegraphics[width=\ifdim\wd0>\linewidth\linewidth\else\wd0\fi,
    height=0.85\textheight, keepaspectratio]{#1}\par\medskip
  \refstepcounter{figure}\figurename~\thefigure: #2\end{minipage}\end{center}}"""


def document(title: str, sections: Iterable[Section], *, references: bool) -> str:
    head = [_PREAMBLE, rf"\title{{{escape(title)}}}\author{{}}\date{{}}"]
    body = [line for section in sections for line in _section(section)]
    cited = [r"\nocite{*}\bibliographystyle{plain}\bibliography{references}"] * references
    return "\n\n".join([*head, r"\begin{document}\maketitle", *body, *cited, "\\end{document}\n"])


def _section(section: Section) -> Iterator[str]:
    yield rf"\section{{{escape(section.title)}}}"
    yield from map(escape, section.paragraphs)
    for name, content, printed in section.exhibits:
        if printed and isinstance(content, Table):
            yield rf"{{\small\input{{{name}.tex}}}}"
        elif printed:
            yield rf"\drawing{{{name}.pdf}}{{{escape(content.caption)}}}"
