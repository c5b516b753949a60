"""Reading and encoding files beside LingPy, and segmenting beside linse."""

import tempfile
from pathlib import Path

import lingpy
from linse.segment import ipa

import gpualign as ga

from common import Results, data, northeuralex, seconds


def converted(words: lingpy.Wordlist) -> None:
    """What LingPy needs before it can align: classes and contexts."""
    for row in words:
        if tokens := [token for token in words[row, "tokens"] if token != "+"]:
            lingpy.tokens2class(tokens, "sca")
            lingpy.prosodic_string(tokens)


def write_list(path: Path, rows: int) -> Path:
    words = northeuralex()
    lines = (
        f"{k + 1}\tL{k // 1000}\tc{k % 1000}\t{' '.join(words[k % len(words)] or 'a')}\n"
        for k in range(rows)
    )
    path.write_text("ID\tDOCULECT\tCONCEPT\tTOKENS\n" + "".join(lines), "utf-8")
    return path


def main() -> None:
    results = Results("From a file to encoded words")

    def own(path: Path) -> float:
        return seconds(lambda: ga.encode(ga.read_wordlist(path)), warm=False)

    cldf = data("cldf", "walworthpolynesian", "cldf-metadata.json")
    peer = seconds(lambda: converted(lingpy.Wordlist.from_cldf(cldf)), 2, warm=False)
    results.at_least("CLDF, 7,518 forms, over LingPy", peer / own(cldf), 5)
    with tempfile.TemporaryDirectory() as folder:
        small, large = (write_list(Path(folder, f"{rows}.tsv"), rows) for rows in (10**5, 10**6))
        peer, took = (
            seconds(lambda: converted(lingpy.Wordlist(str(small))), 1, warm=False),
            own(small),
        )
        results.at_least("TSV, 100,000 rows, over LingPy", peer / took, 5)
        results.at_most("a million rows, over the time of 100,000", own(large) / took, 12, "times")

    raw = sorted({"".join(word) for word in northeuralex() if word})
    peer = seconds(lambda: [ipa(word) for word in raw], warm=False)
    results.at_least(
        f"segmenting and encoding {len(raw):,} distinct words, over linse",
        peer / seconds(lambda: ga.encode(raw)),
        1,
    )
    results.finish()


if __name__ == "__main__":
    main()
