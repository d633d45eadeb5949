"""Reads the definitions of macros, and puts arguments into their bodies."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from .stream import Stream
from .symbols import commands
from .tokens import Break, is_command

# Macros that program TeX itself are left unexpanded. A formula that uses one is refused.
_PROGRAMMING = commands("csname expandafter futurelet noexpand ifx ifcase ifdim loop foreach afterassignment")


@dataclass(frozen=True)
class Macro:
    body: tuple[str, ...] | None  # None: the macro is not expanded
    count: int = 0
    default: tuple[str, ...] | None = None  # of a first argument in square brackets
    closer: str = ""  # the command that ends the last argument
    paired: bool = False  # a star or a size may come first
    builtin: str = ""  # the unexpanded command that it was \let to be
    undecided: bool = False  # its meaning depends on a conditional that could not be decided

    def expansion(self, stream: Stream) -> list[str]:
        """Take the arguments from the stream."""
        start, arguments = stream.place, []
        if self.paired and not stream.accept("*"):
            stream.optional()
        if self.default is not None:
            given = stream.optional()
            arguments.append(list(self.default) if given is None else given)
        while len(arguments) < self.count:
            last = len(arguments) == self.count - 1
            arguments.append(stream.until(self.closer) if last and self.closer else stream.argument())
        tokens: list[str] = []
        for token in self.body or ():
            if token.startswith("##"):
                tokens.append(token[1:])
            elif token.startswith("#") and token[1:] and int(token[1:]) <= len(arguments):
                tokens += arguments[int(token[1:]) - 1]
            else:
                tokens.append(token)
            if len(tokens) > stream.allowance:
                break  # the stream refuses it
        return tokens if stream.place == start else [Break(start), *tokens, Break(stream.place)]


def _body(tokens: list[str]) -> tuple[str, ...] | None:
    if any(token in _PROGRAMMING or is_command(token) and "@" in token[1:] and token != r"\@" for token in tokens):
        return None
    body = [" " if type(token) is Break else token for token in tokens]
    # Braces that a macro brings along are not the author's way of showing where the argument of \log ends.
    return (r"\ensuremath", *body) if body[:1] == ["{"] and body[-1] == "}" else tuple(body)


Definitions = Iterator[tuple[str, Macro]]


def _signature(stream: Stream) -> Macro:
    count, default = "".join(stream.optional() or "0").strip(), stream.optional()
    if count not in tuple("0123456789"):
        raise stream.error(f"a macro takes from 0 to 9 arguments, not {count!r:.20}")
    return Macro((), int(count), None if default is None else tuple(default))


def _newcommand(stream: Stream) -> Definitions:
    stream.accept("*")
    name, macro = stream.name(), _signature(stream)
    yield name, replace(macro, body=_body(stream.argument()))


def _newenvironment(stream: Stream) -> Definitions:
    stream.accept("*")
    name, macro = stream.name(), _signature(stream)
    yield rf"\begin{{{name}}}", replace(macro, body=_body(stream.argument()))
    yield rf"\end{{{name}}}", Macro(_body(stream.argument()))


def _document_command(stream: Stream) -> Definitions:
    name, kinds, body = stream.name(), stream.name().replace(" ", ""), _body(stream.argument())
    yield name, Macro(body if set(kinds) <= {"m"} else None, len(kinds))


def _def(stream: Stream) -> Definitions:
    name, parameters = stream.single(), []
    while stream.peek() not in ("{", "}", ""):
        parameters.append(stream.single())
    closer = parameters.pop() if len(parameters) > 1 and is_command(parameters[-1]) else ""
    body = _body(stream.argument())
    plain = parameters == [f"#{i + 1}" for i in range(len(parameters))]
    yield name, Macro(body if plain else None, len(parameters), closer=closer)


def _edef(stream: Stream) -> Definitions:
    for name, macro in _def(stream):
        yield name, Macro(None) if any(map(is_command, macro.body or ())) else macro


def _operator(stream: Stream) -> Definitions:
    stream.accept("*")
    yield stream.name(), Macro(_body([r"\operatorname", "{", *stream.argument(), "}"]))


def _paired_delimiter(stream: Stream) -> Definitions:
    name, left, right = stream.name(), stream.argument(), stream.argument()
    yield name, Macro(_body([r"\left", *left, "#1", r"\right", *right]), 1, paired=True)


def _paired_delimiter_x(stream: Stream) -> Definitions:
    name, macro, left, right = stream.name(), _signature(stream), stream.argument(), stream.argument()
    inside = [r"\middle" if token == r"\delimsize" else token for token in stream.argument()]
    yield name, replace(macro, body=_body([r"\left", *left, *inside, r"\right", *right]), paired=True)


DEFINERS: dict[str, Callable[[Stream], Definitions]] = {
    **dict.fromkeys(commands("newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd"), _newcommand),
    **dict.fromkeys(commands("newenvironment renewenvironment"), _newenvironment),
    **dict.fromkeys(commands("NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand"), _document_command),
    **dict.fromkeys(commands("def gdef"), _def),
    **dict.fromkeys(commands("edef xdef"), _edef),
    r"\DeclareMathOperator": _operator,
    r"\DeclarePairedDelimiter": _paired_delimiter,
    r"\DeclarePairedDelimiterX": _paired_delimiter_x,
}
