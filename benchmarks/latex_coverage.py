"""What share of a paper's displays the LaTeX reader reads: python benchmarks/latex_coverage.py MAIN.tex..."""

import argparse
from collections import Counter
from pathlib import Path

from lemmacheck.spec.document_advice import suggest
from lemmacheck.spec.document_scanner import Formula, scan
from lemmacheck.symbolic.syntax.latex.expander import Expander
from lemmacheck.symbolic.syntax.latex.symbols import SYNONYMS
from lemmacheck.symbolic.syntax.plain import BadInput, show

INEQUALITIES = (r"\le", r"\ge", "<", ">", r"\lesssim", r"\gtrsim")
COLUMNS = ("Read as typed", "With `function` declarations", "Refused", "Read with no fragment")


def has_inequality(formula: Formula) -> bool:
    signs = (sign for token in formula.tokens for sign in ([token] if token.startswith("\\") else token))
    return any(SYNONYMS.get(sign, sign) in INEQUALITIES for sign in signs)


def measure(path: Path, verbose: bool) -> Counter[str]:
    source, counts = Expander(), Counter[str]()
    source.load(path)
    for formula in scan(source):
        if not isinstance(formula, Formula) or formula.inline or not has_inequality(formula):
            continue
        counts["displays"] += 1
        try:
            suggestion = suggest(formula)
        except BadInput as error:
            counts[COLUMNS[2]] += 1
            outcome = f"refused: {error}"
        else:
            counts[COLUMNS[bool(suggestion.functions)]] += 1
            counts[COLUMNS[3]] += not suggestion.reading.fragments
            outcome = "\n  ".join(map(show, suggestion.reading.claims))
        if verbose:
            print(f"{formula.place}: {' '.join(' '.join(formula.tokens).split())}\n  {outcome}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--verbose", action="store_true", help="show each display and how it was read")
    arguments = parser.parse_args()
    results = {str(path): measure(path, arguments.verbose) for path in arguments.paths}
    results["All"] = sum(results.values(), Counter())
    print("| Source | Displays with an inequality |", " | ".join(COLUMNS), "|\n" + "|---" * 6 + "|")
    for name, counts in results.items():
        shares = (f"{counts[column]} ({counts[column] / max(counts['displays'], 1):.0%})" for column in COLUMNS)
        print(f"| {name} | {counts['displays']} |", " | ".join(shares), "|")


if __name__ == "__main__":
    main()
