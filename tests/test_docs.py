"""Every example in the README and the manual, run as a reader would run it.

A page runs in a folder of its own, which holds the demo list as `words.tsv`. Its fenced blocks run
in page order: `pycon` as a doctest, `python` as code with the same globals, and in `console` each
`$ gpualign` line as a command whose output must contain the lines shown under it. No other fence
is run.
"""

import doctest
import re
import shlex
import shutil
import textwrap
from pathlib import Path

import pytest

import gpualign as ga

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *```(?P<kind>[^\n`]*)\n(?P<body>.*?)^ *``` *$", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    """The kind and text of each fenced block, and the number of lines above that text."""
    text = page.read_text("utf-8")
    for match in FENCE.finditer(text):
        above = text.count("\n", 0, match.start("body"))
        yield match["kind"].strip(), textwrap.dedent(match["body"]), above


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ +(.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", text.strip().lower()).replace(" ", "-") for text in headings}


def squeezed(text):
    return " ".join(text.split())


def run_doctest(text, names, page, above):
    test = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), above)
    test.globs = names  # the parser would have made a copy
    runner = doctest.DocTestRunner(
        verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    )
    report = []
    if runner.run(test, out=report.append, clear_globs=False).failed:
        pytest.fail("".join(report), pytrace=False)


def run_commands(text, run):
    for entry in re.split(r"^\$ ", text.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, *shown = entry.splitlines()
        if not command.startswith("gpualign "):
            continue
        output = run(*shlex.split(command, comments=True)[1:]).output
        for line in map(squeezed, shown):
            assert line == "..." or line in squeezed(output), f"$ {command}\n{output}"


@each_page
@pytest.mark.filterwarnings("ignore::gpualign.InputNotice")
def test_examples(page, run):
    shutil.copy(Path(ga.__file__).parent / "data" / "demo.tsv", "words.tsv")
    names = {"__name__": "__main__"}
    for kind, text, above in blocks(page):
        if kind == "pycon":
            run_doctest(text, names, page, above)
        elif kind == "python":
            exec(compile("\n" * above + text, str(page), "exec"), names)
        elif kind == "console":
            run_commands(text, run)


@each_page
def test_links_resolve(page):
    without_code = re.sub(r"`[^`\n]*`", "", prose(page))
    for link in re.findall(r"\]\(([^)\s]+)\)", without_code):
        if re.match(r"[a-z]+:", link):
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor and target.suffix == ".md":
            assert anchor in anchors(target), link
