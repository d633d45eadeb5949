"""Claims in families: a parent, and near misses of it. Each is a row as in a .jsonl file."""

import json
import re
from pathlib import Path
from random import Random

HERE = Path(__file__).parent
KINDS = ("scalar", "moment", "rate", "constant")
FIELDS = ("claim", "given", "integers", "random", "minimize", "maximize")
NUMBERS = ("1", "2", "3", "1/2", "1/3", "3/2", "2/3", "4", "5", "10", "1/4", "5/2", "1/10", "7")
AFFINE = ("{x} + {a}", "{x} - {a}", "{a} - {x}", "{a}*{x}", "-{x}", "{x}/{a}", "{a}*{x} - {b}", "{a}*{x} + {b}")
SHAPES = (
    *AFFINE * 3,
    *("{x}^2", "{a}/{x}", "1/({x} - {a})", "{x}*{y}", "{x} + {y}", "{x} - {y}", "{x}/{y}", "{x}^3", "{x}^2 - {a}"),
    *("abs({x})", "sqrt({x})", "exp({x})", "log({x})", "floor({x})", "max({x}, {a})", "min({x}, {y})", "{x}^{a}"),
    *("-log({x})", "exp(-{x})", "-sqrt({x})", "-abs({x})", "-1/{x}", "{a} - log({x})", "ceil({x})", "{a}^{x}"),
)
FUNCTIONS = (
    ("exp", "log", "sqrt", "abs", "-") * 3 + ("floor", "ceil") * 2 + ("tanh", "cosh", "sinh", "sin", "cos", "atan")
)
SWAPS = {
    **{"<=": ("<", "<", "<", ">=", "=="), ">=": (">", ">", ">", "<=", "=="), "<": ("<=", "<=", "!=", ">")},
    **{">": (">=", ">=", "!=", "<"), "==": ("<=", ">=", "!=", "<"), "!=": ("==", ">", "<"), "<~": ("<~",)},
}
OPPOSITE = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "==": "!=", "!=": "=="}
SLIPS = {"floor": "ceil", "ceil": "floor", "min": "max", "max": "min", "abs": "", " + ": " - ", " - ": " + "}
SLIPS |= {"sin": "cos", "cosh": "sinh", "sqrt": "abs", "Var": "E", "*": "/"}
RELATION, NUMBER = r"<~|<=|>=|==|!=|<|>", r"(?<![\w.])\d+(?:\.\d+)?"


def kind_of(row):
    if "minimize" in row or "maximize" in row:
        return "constant"
    return "rate" if "<~" in row["claim"] else "moment" if row.get("random") else "scalar"


def names_in(row):
    found = re.findall(r"\b[A-Za-z]\w*\b(?![(\[])", " ".join([row["claim"], *row["given"]]))
    return sorted(set(found) - {"e", "pi", row.get("minimize"), row.get("maximize")})


def linked(hypotheses):
    """Chains are cut into links, so that each can be changed or dropped by itself."""
    parts = (re.split(f"({RELATION})", text) for text in hypotheses)
    return ["".join(part[i - 1 : i + 2]).strip() for part in parts for i in range(1, len(part), 2)]


def read_seed(line):
    claim, given, declared = (part.strip() for part in [*line.split("|"), "", ""][:3])
    row = {"claim": claim, "given": linked(given.split(","))}
    for word, *names in (part.split() for part in declared.split(",") if part):
        row[word] = names if word in ("integers", "random") else "C"
    return row | ({"random": ["X", "Y"]} if "random" in row else {})


def by_kind(rows):
    return {kind: [row for row in rows if kind_of(row) == kind] for kind in KINDS}


def lines_of(path):
    return [line for line in path.read_text(encoding="utf-8").splitlines() if line and line[0] != "#"]


SEEDS = by_kind([read_seed(line) for line in lines_of(HERE / "seeds.txt")])
PUBLISHED = by_kind(
    [
        {key: row[key] for key in FIELDS if key in row} | {"given": linked(row.get("given", ()))}
        for kind in KINDS
        for row in map(json.loads, lines_of(HERE.parent / f"data/claims/{kind}.jsonl"))
        if row.get("truth", "true") == "true"
    ]
)


class Generator(Random):
    def positive(self):
        return f"({text})" if "/" in (text := self.choice(NUMBERS)) else text

    def signed(self):
        return self.choice(("0", "0", "1", self.positive(), self.positive(), f"(-{self.positive()})"))

    def instance(self, seed):
        """A seed with terms and numbers put in."""
        names = ["X", "Y", "c"] if "random" in seed else ["x", "y", "z"]
        shapes = AFFINE if kind_of(seed) == "constant" else SHAPES
        values = {"A": self.positive(), "B": self.positive(), "K": self.choice("12345")}
        for letter, name in zip("UVW", names, strict=True):
            shape = self.choice(shapes).format(x=name, y=self.choice(names), a=self.positive(), b=self.positive())
            values[letter] = name if self.random() < 0.35 else f"({shape})"
        claim, *given = (re.sub(r"\b[ABKUVW]\b", lambda m: values[m[0]], t) for t in (seed["claim"], *seed["given"]))
        return {**seed, "claim": claim, "given": given}

    def term(self, leaves, depth):
        """Poles, kinks, floors and variable powers are all common."""
        if depth == 0 or self.random() < 0.1:
            return self.choice(leaves) if self.random() < 0.75 else self.choice((self.signed(), self.positive(), "e"))
        a, b = self.term(leaves, depth - 1), self.term(leaves, self.randrange(depth))
        forms = [f"({a} {op} {b})" for op in "+-*/"] + [f"({self.choice(FUNCTIONS)}({a}))"] * 4
        forms += [f"({a}^{self.choice(('2', '2', '3', '(-1)', '(1/2)', '(2/3)', '0'))})", f"({a}^{b})"]
        return self.choice([*forms, f"{self.choice(('min', 'max'))}({a}, {b})"])

    def range_of(self, name):
        low, high = self.signed(), self.positive()
        lower, upper = f"{name} {self.choice(('>', '>='))} {low}", f"{name} {self.choice(('<', '<='))} {low} + {high}"
        return self.choice(([], [lower], [lower], [lower], [upper], [lower, upper], [lower, upper]))

    def from_grammar(self, kind):
        names = self.choice((["X"], ["X"], ["X", "Y"]) if kind == "moment" else (["x"], ["x"], ["x", "y"]))
        given = [text for name in names for text in self.range_of(name)]
        if self.random() < 0.2:
            given.append(f"{self.term(names, 1)} {self.choice(('<=', '>', '==', '!='))} {self.term(names, 1)}")
        left, right = self.term(names, self.choice((1, 2, 2, 3))), self.choice((self.signed(), self.term(names, 1)))
        row = {"given": given} | ({"integers": names[:1]} if self.random() < 0.15 else {})
        op = self.choice(("<=", ">=", ">=", "<", ">", "!="))
        if kind == "moment":
            inner = f"{self.term(names, 1)} + 0*X"
            row["random"], left, right = names, f"E[{left} + X]", self.choice((f"E[{inner}]", "E[X]", self.signed()))
        right = self.choice((right, right, right, f"{left} + {self.term(names, 1) if kind != 'moment' else right}"))
        return {"claim": f"{left} {'<~' if kind == 'rate' else op} {right}", **row}

    def rewritten(self, text, pattern, change):
        found = list(re.finditer(pattern, text))
        spot = found and self.choice(found)
        return text[: spot.start()] + change(spot[0]) + text[spot.end() :] if spot else text

    def nudged(self, number):
        return (
            f"({number} {self.choice('+-')} {self.choice(('1', '1/2', '1/10', '1/10', '1/1000', '1/10^6', '1/10^12'))})"
        )

    def tilted(self, text, row):
        """One side gains a little, or for a rate a slowly growing factor."""
        name = self.choice(names_in(row) or ["x"])
        name = f"E[{name}]" if name in row.get("random", ()) else name
        left, op, right = re.split(f"({RELATION})", text)
        if op == "<~":
            factor = self.choice(("abs({})^(1/10)", "log(2 + abs({}))", "(1 + 1/{})", "1000", "{}")).format(name)
            return self.choice((f"({left})*{factor} <~{right}", f"{left}<~ ({right})*{factor}"))
        small = (
            f"{self.choice('+-')} {self.choice(('1', '1', name, f'{name}^2', f'1/{name}'))}/10^{self.choice('1369')}"
        )
        return f"{left}{op}{right} {small}"

    def near_miss(self, row):
        texts = [row["claim"], *row["given"]]
        i = self.randrange(len(texts))
        match self.choice(("number", "relation", "tilt") * 4 + ("drop", "slip", "declare") * 2 + ("assume", "turn")):
            case "turn" if i and kind_of(row) in ("scalar", "moment"):
                texts[0], texts[i] = (self.rewritten(texts[k], RELATION, OPPOSITE.get) for k in (i, 0))
            case "assume":
                leaves = self.choice(([*names_in(row), "1"], ["1", "2", "pi"]))
                texts.append(f"{self.term(leaves, 1)} {self.choice(('<=', '>', '==', '!='))} {self.signed()}")
            case "number":
                texts[i] = self.rewritten(texts[i], NUMBER, self.nudged)
            case "relation":
                texts[i] = self.rewritten(texts[i], RELATION, lambda op: self.choice(SWAPS[op]))
            case "drop" if row["given"]:
                del texts[self.randrange(1, len(texts))]
            case "tilt":
                texts[i] = self.tilted(texts[i], row)
            case "slip":
                pattern = r"\b(floor|ceil|min|max|abs|sin|cosh|sqrt|Var)\b| [+-] |\*"
                texts[i] = self.rewritten(texts[i], pattern, SLIPS.get)
            case "declare" if names := names_in(row):
                name = self.choice(row.get("integers") or names)
                if "random" in row and name not in row["random"]:
                    return {**row, "random": [*row["random"], name]}
                return {**row, "integers": sorted({*row.get("integers", ())} ^ {name})}
        return {**row, "claim": texts[0], "given": texts[1:]}

    def family(self, kind):
        """Where the parent came from, and the rows, of which the parent is the first."""
        luck = self.random()
        if luck < 0.01:
            source, parent, size = "published", self.choice(PUBLISHED[kind]), 24
        elif luck < 0.6 or kind == "constant":
            source, parent, size = "seed", self.instance(self.choice(SEEDS[kind])), 24 if kind == "constant" else 7
        else:
            source, parent, size = "grammar", self.from_grammar(kind), 2
        rows = [parent]
        for _ in range(size):
            rows.append(self.near_miss(self.choice(rows) if self.random() < 0.3 else parent))
        return source, rows


def families(counts, seed):
    """So many distinct claims of each kind. The kinds are interleaved, so that any first part is a fair sample."""
    generator, seen, made = Generator(seed), set(), dict.fromkeys(counts, 0)
    while wanted := [kind for kind in counts if made[kind] < counts[kind]]:
        kind = min(wanted, key=lambda kind: made[kind] / counts[kind])
        source, rows = generator.family(kind)
        keys = [json.dumps({key: value for key, value in row.items() if value}, sort_keys=True) for row in rows]
        if keys[0] not in seen:
            fresh = [row for key, row in dict(zip(keys, rows, strict=True)).items() if key not in seen]
            seen.update(keys)
            made[kind] += len(fresh)
            yield kind, source, fresh


def shares(claims):
    return {kind: claims * share // 100 for kind, share in zip(KINDS, (74, 8, 10, 8), strict=True)}
