"""Gives nodes their meaning as a term. Where a reader could take them in two ways, it refuses."""

from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from ...kernel.terms import ARITY, Term, call, number, total, var
from ..plain import CALLS, CONSTANTS, MAX_LEVELS, BadInput
from . import fragments
from .names import Symbol, is_typed_word, symbol, unpowered
from .nodes import (
    GROUPING,
    ROUND_OR_SQUARE,
    Node,
    ambiguous,
    at,
    excerpt,
    is_only,
    items,
    source,
    split,
    summands,
    too_deep,
    walk,
    without_gaps,
)
from .scope import Scope
from .symbols import ACCENTS, ALL_RELATIONS, BUILT_IN, EXTREMA, FUNCTIONS, LATTICE, OTHER_FUNCTIONS, TIMES, commands

_ENCLOSING = {r"\lvert": "abs", r"\lfloor": "floor", r"\lceil": "ceil"}
_NAMED = OTHER_FUNCTIONS.union(FUNCTIONS)
_NOT_VECTORS = commands("frac gamma rho eta")
_BIG_OPERATORS = {"Sigma": r"\sum", "Pi": r"\prod"}


def read_expression(nodes: list[Node], scope: Scope) -> Term:
    term = _sum(nodes, scope)
    layer = [term]
    for _ in range(MAX_LEVELS + 1):
        if not (layer := list({id(arg): arg for part in layer for arg in part.args}.values())):
            return term
    raise too_deep()


def _sum(nodes: list[Node], scope: Scope) -> Term:
    nodes = without_gaps(nodes)
    if not nodes:
        raise BadInput("a term is missing")
    terms = summands(nodes)
    if any(node.among(LATTICE) for node in nodes) and not any(map(fragments.is_binder, nodes)):
        return _lattice(nodes, terms, scope)
    start = fragments.overreach(terms) if len(terms) > 1 else None
    parts = []
    for term in terms[:start]:
        negative = term[0].is_sign("-")
        factors = term[1:] if term[0].is_sign("+", "-") else term
        if len(factors) == 1 and _hides_sum(factors[0]) and factors[0].bare and not negative:
            parts.append(_sum(factors[0].inside, scope))
            continue
        product = _Product(factors, scope).read()
        parts.append(-product if negative else product)
    if start is not None:
        rest = [node for term in terms[start:] for node in term]
        parts.append(scope.fragment(rest[1:] if rest[0].is_sign("+") else rest))
    return total(parts)


def _hides_sum(node: Node) -> bool:
    return node.kind == "group" and any(part.is_sign("+", "-") or part.among(LATTICE) for part in node.inside)


def _lattice(nodes: list[Node], terms: list[list[Node]], scope: Scope) -> Term:
    operands, signs = split(nodes, lambda node: node.among(LATTICE))
    sign, first = signs[0].text, next(i for i, node in enumerate(nodes) if node is signs[0])
    left, right = excerpt(nodes[:first]), excerpt(nodes[first + 1 :])
    if len(terms) > 1 or nodes[0].is_sign("-") or any(other.text != sign for other in signs):
        signed = ([n for n in term if not n.is_sign("+", "-")] for term in terms if any(n is signs[0] for n in term))
        tight = next(signed) if len(terms) > 1 or nodes[0].is_sign("-") else [*operands[0], signs[0], *operands[1]]
        bracketed = source(nodes).replace(source(tight), f"({source(tight)})", 1)
        left, right = (f"({text})" if " " in text else text for text in (left, right))
        raise ambiguous(nodes, f"{left} {sign} {right}", bracketed[:200])
    products = [_Product(operand, scope) for operand in operands]
    arguments = [product.read() for product in products]
    if any(product.open_ended for product in products[:-1]):
        raise ambiguous(nodes, f"({left}) {sign} {right}", rf"\log(x {sign} y)")
    return call(LATTICE[sign], *arguments)


def _multiply(factors: list[Term]) -> Term:
    return call("mul", *factors) if len(factors) > 1 else factors[0]


class _Product:
    """Reads factors from left to right."""

    def __init__(self, nodes: list[Node], scope: Scope) -> None:
        self.nodes, self.scope = nodes, scope
        self.position = 0
        self.depth = 0
        self.open_ended = False  # it ends in a function without brackets

    @property
    def next(self) -> Node:
        return at(self.nodes, self.position)

    @property
    def done(self) -> bool:
        return self.position >= len(self.nodes)

    def take(self) -> Node:
        if self.done:
            raise BadInput(f"a term is missing after `{excerpt(self.nodes)}`" if self.nodes else "a term is missing")
        self.position += 1
        return self.nodes[self.position - 1]

    def read(self) -> Term:
        if not fragments.is_scalar_product(self.nodes):
            return self.not_scalar()
        factors, quotients = [self.factor()], 0
        while not self.done:
            slash = self.position
            if self.next.is_sign("/"):
                self.take()
                factors, quotients = [_multiply(factors) / self.factor()], quotients + 1
                if quotients > MAX_LEVELS:
                    raise too_deep()
                if not (self.done or self.next.among(TIMES)):
                    above, below, rest = self.nodes[:slash], self.nodes[slash + 1 : self.position], self.rest()
                    forms = "{0}/({1} {2})", "({0}/{1}) {2}"
                    raise ambiguous(self.nodes, *(form.format(*map(excerpt, (above, below, rest))) for form in forms))
                continue
            if self.next.among(TIMES):
                self.take()
            else:
                self.check_neighbours(self.nodes[slash - 1], self.next)
            factors.append(self.factor())
        return _multiply(factors)

    def rest(self) -> list[Node]:
        return self.nodes[self.position :]

    def not_scalar(self) -> Term:
        first = self.nodes[0]
        numeric = all(node.kind == "number" or node.text == r"\frac" for node in walk([first]))
        if numeric and at(self.nodes, 1).kind != "sign" and len(self.nodes) > 1:
            return self.factor() * self.scope.fragment(self.nodes[1:], nonnegative=False)
        return self.scope.fragment(self.nodes, nonnegative=False)

    def check_neighbours(self, left: Node, right: Node) -> None:
        if words := next((node for node in (left, right) if node.kind == "text"), None):
            raise BadInput(rf"the words `{words.text:.60}` stand in a product; if they are a factor, write `\cdot`")
        applied = right.opens("(") and right.bare and len(right.inside) == 1 and symbol(right.inside[0])
        if applied and not right.inside[0].sup and (left.opens(*GROUPING) or left.text in ACCENTS):
            a, b = excerpt([left]), excerpt(right.inside)
            raise ambiguous([left, right], rf"{a} \cdot {b}", rf"\operatorname{{f}}({b})")
        if left.kind != "number" or not left.bare:
            return
        a, b = excerpt([left]), excerpt([right])
        if right.kind == "number":
            raise ambiguous([left, right], a + b, rf"{a} \cdot {b}")
        if right.text == r"\frac" and all(source(part).isdigit() for part in right.parts):
            raise ambiguous([left, right], f"({a} + {b})", rf"{a} \cdot {b}")

    def factor(self) -> Term:
        self.depth += 1
        if self.depth > MAX_LEVELS:
            raise too_deep()
        self.open_ended = False
        node = self.take()
        if node.is_sign("-", "+") and node.bare:
            term = -self.factor() if node.text == "-" else self.factor()
        else:
            term = self.operand(node)
        if self.next.is_sign("!"):
            mark = self.take()
            if self.next.is_sign("!") or not mark.bare:
                raise ambiguous(self.nodes, "(n!)!", "(n!)^2")
            term = call("factorial", term)
        self.depth -= 1
        return term

    def operand(self, node: Node) -> Term:
        if fragments.is_binder(node):
            self.position, rest = len(self.nodes), self.rest()
            if not rest:
                raise BadInput(f"`{excerpt([node])}` has nothing to act on")
            return self.scope.fragment([node, *rest])
        if fragments.is_chance(node, self.next):
            return self.applied(node, chance=True)
        if op := fragments.average(node, self.next):
            return self.average(node, op)
        if node.among(FUNCTIONS):
            return self.function(node)
        if node.among(EXTREMA) or node.kind == "word" and node.text in CALLS:
            return self.call(node)
        if node.among(OTHER_FUNCTIONS):
            return self.applied(node) if self.next.opens(*GROUPING) else self.unbracketed(node)
        if name := symbol(node):
            return self.named(node, name)
        return self.power(node)

    def raised(self, base: Term, exponent: list[Node] | tuple[Node, ...]) -> Term:
        return base ** _sum(list(exponent), self.scope) if exponent else base

    def transposable(self, base: Term, node: Node) -> Term | None:
        """`x^T y` holds a power only if T is a number elsewhere in the formula."""
        if source(node.sup) != "T" or not (symbol(self.next) or self.next.opens("(")):
            return None
        if any(part.kind == "number" or part.text in _NOT_VECTORS for part in walk([replace(node, sub=[])])):
            return None
        left, right = excerpt([replace(node, sup=[])]), excerpt([self.next])
        name = self.scope.names.of_symbol(Symbol("T"))
        self.scope.factors.setdefault(
            name, ambiguous([node, self.next], rf"{left}^\top {right}", rf"{left}^T \cdot {right}")
        )
        return base ** var(name)

    def power(self, node: Node) -> Term:
        """A number, a bracket or a command, with its exponent."""
        if node.opens(*ROUND_OR_SQUARE) and "+" in (source(node.sub), source(node.sup)):
            exponent = node.sup if node.sub else []
            return self.raised(call("max", self.bracket(node), 0), exponent)
        if node.kind == "sign":
            raise _unreadable(node, self.nodes)
        if node.sup and all(mark.kind == "sign" for mark in node.sup):
            return self.scope.fragment([node], nonnegative=False)
        if node.sup and node.kind == "group" and len(node.inside) > 1:
            inside, above = excerpt(node.inside), excerpt(node.sup)
            raise ambiguous([node], f"({inside})^{{{above}}}", f"{inside}^{{{above}}}")
        bare = replace(node, sup=[])
        base = self.scope.fragment([bare]) if node.sub else self.base(bare)
        return self.transposable(base, node) or self.raised(base, node.sup)

    def base(self, node: Node) -> Term:
        if node.kind == "number":
            if node.text[0] == "0" and node.text[1:2].isdigit():
                raise BadInput(f"`{node.text:.20}` is not a number; write thousands as `1000` or `1{{,}}000`")
            return Term("num", value=Fraction(Decimal(node.text)))
        if _hides_sum(node):
            raise BadInput(
                f"braces do not print, so `{excerpt(self.nodes)}` is ambiguous; use `({excerpt(node.inside)})`"
            )
        if node.opens(r"\{") and any(part.is_sign(":", "|", r"\mid") for part in node.inside):
            return self.scope.fragment([node], nonnegative=False)
        if node.kind == "group" or node.opens(*GROUPING):
            return self.bracket(node)
        if node.opens(*_ENCLOSING):
            return call(_ENCLOSING[node.text], _sum(node.inside, self.scope))
        if node.text in (r"\frac", r"\binom", r"\sqrt") and node.kind == "command":
            parts = [_sum(part, self.scope) for part in node.parts]
            if node.text == r"\sqrt":
                return parts[0] ** (number(1) / parts[1]) if parts[1:] else call("sqrt", *parts)
            return call("div" if node.text == r"\frac" else "binomial", *parts)
        return self.scope.fragment([node])

    def bracket(self, node: Node) -> Term:
        if node.closer:
            raise BadInput(f"the brackets of `{excerpt([node])}` do not match")
        return _sum(node.inside, self.scope)

    def applied(self, head: Node, chance: bool = False, nonnegative: bool | None = None) -> Term:
        """A function that is not in the claim language, with its arguments."""
        if not self.next.opens(*GROUPING):
            return self.scope.fragment([head], chance=chance)
        arguments, name = self.take(), symbol(head)
        # The square of a divergence or a probability is often written before the bracket.
        known = chance or fragments.is_divergence(head, arguments)
        early = list(name.power) if name and known and source(list(name.power)).isdigit() else []
        late = [] if all(mark.kind == "sign" for mark in arguments.sup) else arguments.sup
        nodes = [unpowered(head) if early else head, replace(arguments, sup=[] if late else arguments.sup)]
        sign = known if nonnegative is None else nonnegative
        return self.raised(self.raised(self.scope.fragment(nodes, sign, chance), early), late)

    def unbracketed(self, head: Node) -> Term:
        """A function that is not in the claim language, with the one symbol or group that follows it."""
        start, argument = self.position, self.take()
        if argument.kind != "group":
            self.end_argument(head, start)
        return self.scope.fragment([head, argument], False)

    def named(self, node: Node, name: Symbol) -> Term:
        if is_typed_word(node.typed) and not node.typed.startswith("\\"):
            run = node.typed[:40]
            word = "\\" + run if "\\" + run in BUILT_IN else rf"\mathrm{{{run}}}"
            raise BadInput(f"`{run}` is ambiguous; write `{word}`, or `{' '.join(run)}` for a product")
        if name.head in _BIG_OPERATORS and any(part.among(ALL_RELATIONS) for part in node.sub):
            raise BadInput(f"`{excerpt([node])}` is a Greek letter; write `{_BIG_OPERATORS[name.head]}`")
        power = list(name.power)
        constant = name.plain and name.head in CONSTANTS
        identifier = name.head if constant else self.scope.names.of_symbol(name)
        if identifier not in self.scope.spellings:
            self.scope.spellings[identifier] = source([unpowered(node)])
        if constant and at(self.nodes, self.position - 2).kind == "number":
            self.scope.scalars.add(identifier)  # the constant of `2\pi(n + 1)`
        if self.next.opens(*GROUPING) and not (identifier == "e" and power):
            if self.scope.is_call(node, name, identifier, self.next):
                return self.applied(node)
        elif (
            node.typed == r"\operatorname" and not node.sub and symbol(self.next) and not self.scope.is_real(identifier)
        ):
            word, argument = excerpt([node]), excerpt([self.next])
            raise ambiguous([node, self.next], f"{word}({argument})", rf"{word} \cdot {argument}")
        else:
            self.scope.scalars.add(identifier)
        if identifier == "e" and power:
            return call("exp", _sum(power, self.scope))
        if source(power) == r"\pi" or power and all(mark.kind == "sign" for mark in power):
            return self.scope.fragment([node], nonnegative=False)  # a policy, far more often than an exponent
        base = Term(identifier) if constant else var(identifier)
        return self.transposable(base, node) or self.raised(base, power)

    def call(self, head: Node) -> Term:
        """min, max, or a function of the claim language that is written as a word."""
        op, arguments = head.text.lstrip("\\"), self.take()
        if arguments.kind == "group" and len(arguments.inside) == 1 and arguments.bare:
            arguments = arguments.inside[0]
        if not head.bare or arguments.sub or not (arguments.opens(*GROUPING) or arguments.kind == "group"):
            raise BadInput(f"`{excerpt([head])}` needs its arguments in brackets")
        parts, arity = split(arguments.inside, lambda node: node.is_sign(",", ";"))[0], ARITY[op]
        if any(fragments.has_separator(part) or is_only(part, r"\dots") for part in parts):
            return self.raised(self.scope.fragment([head, replace(arguments, sup=[])], False), arguments.sup)
        if len(parts) != arity if arity else len(parts) < 2:
            raise BadInput(f"`{excerpt([head, arguments])}` needs {arity or 'two or more'} arguments")
        return self.raised(call(op, *(_sum(part, self.scope) for part in parts)), arguments.sup)

    def argument(self, head: Node, squarable: tuple[str, ...]) -> tuple[Term, list[Node]]:
        """The argument of a function, and the exponent that follows its bracket."""
        node, name = self.next, excerpt([head])
        if node.kind == "group" and len(node.inside) == 1 and node.inside[0].opens(*GROUPING) and node.bare:
            node = node.inside[0]
        if node.opens(*GROUPING) or node.text == "{" and len(summands(node.inside)) == 1:
            self.take()
            if node.sub or (node.sup or self.next.is_sign("!")) and node.text not in squarable:
                inside, after = excerpt(node.inside), excerpt([replace(node, kind="sign", text="", parts=[])]) or "!"
                raise ambiguous([head, node], f"({name}({inside})){after}", f"{name}(({inside}){after})")
            return self.bracket(node), node.sup
        if node.is_sign("-", "+") or self.done:
            raise BadInput(f"`{name}` needs its argument in brackets")
        start, term = self.position, self.factor()
        if self.next.opens(*GROUPING) and term.name in self.scope.factors:
            raise self.scope.factors[term.name]
        if node.text == head.text and node.among(FUNCTIONS) and not self.open_ended:
            return term, []  # `\log\log(n)` ends with its bracket
        self.end_argument(head, start)
        return term, []

    def end_argument(self, head: Node, start: int) -> None:
        """Without brackets, an argument plainly ends only at a product sign or at another function of its kind."""
        second = at(self.nodes, self.position + 1)
        alike = self.next.among(_NAMED) if head.among(_NAMED) else fragments.average(self.next, second)
        if not (self.done or self.next.among(TIMES) or alike):
            name, inside, rest = map(excerpt, ([head], self.nodes[start : self.position], self.rest()))
            raise ambiguous([head, *self.nodes[start:]], f"{name}({inside} {rest})", f"{name}({inside}) {rest}")
        self.open_ended = True

    def function(self, head: Node) -> Term:
        op, name = FUNCTIONS[head.text], head.text
        if head.sub and (op != "log" or at(head.sub, 0).kind == "sign"):
            raise BadInput(f"`{excerpt([head])}` is not a function that can be read")
        if head.sup and (head.sup[0].kind == "sign" or head.sup[0].opens("(")):
            raise BadInput(
                f"`{excerpt([head])}` is ambiguous; write `({name} x)^{{{excerpt(head.sup)}}}` for a power, "
                "or write out the inverse or the iterate"
            )
        argument, late = self.argument(head, GROUPING if op == "exp" else ())
        term = call("sin", argument) / call("cos", self.scope.repeat(argument)) if op == "tan" else call(op, argument)
        if head.sub:
            term /= call("log", _sum(head.sub, self.scope))
        return self.raised(self.raised(term, head.sup), late)

    def average(self, head: Node, op: str) -> Term:
        start, bracket = self.position - 1, self.next
        if bracket.kind == "group" and len(bracket.inside) == 1 and bracket.bare:
            self.nodes[self.position] = bracket = bracket.inside[0]
        if op == "E" and bracket.opens("(") and bracket.sup and len(bracket.inside) > 1:
            raise _moment_or_power(head, bracket)
        if bracket.opens(*GROUPING) and not head.sub and source(head.sup).isdecimal():
            return self.raised(self.average(replace(head, sup=[]), op), head.sup)
        if not bracket.opens(*GROUPING) and (not head.bare or op == "Cov"):
            self.position = len(self.nodes)
            return self.scope.fragment(self.nodes[start:], op == "Var" or None)
        whole = [head, replace(bracket, sup=[])]
        if bracket.opens(*GROUPING):
            pair = items(bracket.inside)
            if not head.bare or len(pair) != 1 + (op == "Cov") or any(map(fragments.has_separator, pair)):
                return self.applied(head, nonnegative=op == "Var" or op == "E" and fragments.is_nonnegative(whole))
        if op == "Cov":
            x, y = (self.scope.repeat(_sum(part, self.scope)) for part in items(self.take().inside))
            return self.raised(call("E", call("mul", x, y)) - call("E", x) * call("E", y), bracket.sup)
        argument, late = self.argument(head, GROUPING)
        term = call(op, argument)
        if late and is_centred(term):
            raise _moment_or_power(head, bracket)
        self.scope.averages[term] = whole if bracket.opens(*GROUPING) else self.nodes[start : self.position]
        return self.raised(term, late)


def is_centred(term: Term) -> bool:
    """Whether it is like `E[X - E[X]]`. Authors put a power after that for a central moment."""
    parts = term.args[0].args if term.op == "E" and term.args[0].op == "add" else ()
    return any(part.op == "neg" and part.args[0].op == "E" for part in parts)


def _moment_or_power(head: Node, bracket: Node) -> BadInput:
    inside, exponent = excerpt(bracket.inside), excerpt(bracket.sup)
    forms = rf"\mathbb{{E}}[({inside})^{{{exponent}}}]", rf"(\mathbb{{E}}[{inside}])^{{{exponent}}}"
    return ambiguous([head, bracket], *forms)


def _unreadable(node: Node, nodes: list[Node]) -> BadInput:
    if node.text in ("|", r"\|"):
        return BadInput(
            f"the bars of `{excerpt(nodes)}` do not pair up in exactly one way; "
            r"write `\lvert a \rvert b \lvert c \rvert` or `\lvert a \lvert b \rvert c \rvert`"
        )
    if node.text[1:2].isalpha() and node.text not in BUILT_IN | ALL_RELATIONS:
        return BadInput(f"{node.text:.100} is not a command that can be read, and no readable macro defines it")
    return BadInput(f"`{node.text:.40}` cannot be read in `{excerpt(nodes)}`")
