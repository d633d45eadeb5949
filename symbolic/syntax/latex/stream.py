"""A stream of tokens that can be pushed back and added to, with TeX's ways of taking arguments."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ..plain import BadInput
from .tokens import Break, Place, is_command, tokenize

MAX_DEPTH = 1000
# Macros may produce this many tokens, and so many more for each token of the source.
FREE_TOKENS, TOKENS_PER_TOKEN, MOST_SAVED = 300_000, 20, 2_000_000


class Stream:
    def __init__(self) -> None:
        self.place = Place("", 1)
        self.sources: list[tuple[Iterator[str], Path | None]] = []
        self.returned: list[str] = []  # the last one comes next
        self.allowance = FREE_TOKENS

    def error(self, cause: str) -> BadInput:
        return self.place.error(cause)

    def open(self, text: str, start: Place, path: Path | None = None) -> None:
        """Read the text next, and then go on from here."""

        def tokens(back: Place) -> Iterator[str]:
            yield Break(start)
            for token in tokenize(text, start):
                self.allowance += TOKENS_PER_TOKEN if self.allowance < MOST_SAVED else 0
                yield token
            yield Break(back)

        self._stack(tokens(self.place if self.sources else start), path)

    def insert(self, tokens: list[str], macro: str) -> None:
        """Read a macro's expansion next."""
        self.allowance -= len(tokens) + sum(map(len, tokens)) // 16 + 1
        if self.allowance < 0 or len(self.sources) > MAX_DEPTH:
            raise self.error(f"the expansion of {macro:.40} does not end, or is far too long; does it refer to itself?")
        self._stack(tokens, None)

    def _stack(self, tokens: Iterable[str], path: Path | None) -> None:
        # A source stays here until a token past its end is read, so a macro that calls itself soon gets too deep.
        if self.returned:
            self.sources.append((reversed(self.returned), None))
            self.returned = []
        self.sources.append((iter(tokens), path))

    def take(self) -> str:
        """The next token, unexpanded; or "" at the end."""
        token = self.returned.pop() if self.returned else ""
        while not token and self.sources:
            if not (token := next(self.sources[-1][0], "")):
                self.sources.pop()
        if type(token) is Break:
            self.place = token.place
        return token

    def peek(self) -> str:
        """The next token that is not white space. Nothing is consumed."""
        place, seen = self.place, [self.take()]
        while seen[-1].isspace():
            seen.append(self.take())
        self.place = place
        self.returned += filter(None, reversed(seen))
        return seen[-1].lstrip()

    def single(self) -> str:
        """The next command or character that is not white space."""
        while (token := self.take()).isspace():
            pass
        if is_command(token) or token.startswith("#"):
            return token
        token = token.lstrip()
        if token[1:]:
            self.allowance -= len(token) // 1000
            self.returned.append(token[1:])
        return token[:1]

    def accept(self, character: str) -> bool:
        return self.peek().startswith(character) and bool(self.single())

    def directly(self, token: str) -> bool:
        """Take the token if it comes next, with no white space before it."""
        place, found = self.place, self.take()
        if found and found != token:
            self.place = place
            self.returned.append(found)
        return found == token

    def until(self, closer: str) -> list[str]:
        """The tokens before the next `closer` that is outside all braces."""
        tokens: list[str] = []
        start, depth = self.place, 0
        while (token := self.take()) != closer or depth:
            depth += (token == "{") - (token == "}")
            if not token or depth < 0:
                raise start.error(f"a closing {closer} is missing")
            tokens.append(token)
        return tokens

    def argument(self) -> list[str]:
        if self.peek() in ("}", ""):
            return []
        token = self.single()
        return self.until("}") if token == "{" else [token]

    def optional(self) -> list[str] | None:
        return self.until("]") if self.accept("[") else None

    def name(self) -> str:
        """An argument as text."""
        return " ".join("".join(self.argument()).split())
