"""Cuts TeX source into tokens: commands, brackets, line breaks, and runs of other characters."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..plain import BadInput

MAX_DOCUMENT_BYTES = 20_000_000

_TOKEN = re.compile(
    r"""[^\\{}\[\]$%\#\n]+
      | (?P<end>(?:%(?P<comment>[^\n]*))?(?:\n|\Z)(?P<blank>[ \t\n]*\n)?)
      | (?P<hidden>\\begin[ ]?\{(?P<name>(?:verbatim|Verbatim|comment|lstlisting|minted|filecontents)\*?)\}
                   .*?(?:\\end[ ]?\{(?P=name)\}|(?P<unclosed>\Z))
          | \\(?:verb\*?|lstinline)(?P<quote>[^a-zA-Z\s{\[])[^\n]*?(?:(?P=quote)|$)
          | \\(?:url|href)\{[^{}\n]*\}
          | ^\\endinput\b.*
          | \\\n)
      | \\[a-zA-Z@]+ | \\. | \#+[1-9]? | .""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    def error(self, cause: object) -> BadInput:
        """Text from the command line has no file, and so no place to name."""
        return BadInput(f"{self}: {cause}" if self.file else str(cause))


class Break(str):
    """White space after which the source goes on at `place`."""

    place: Place

    def __new__(cls, place: Place, text: str = "\n") -> Break:
        token = super().__new__(cls, text)
        token.place = place
        return token


class Comment(Break):
    """What follows a `%`, up to the end of its line."""

    text: str


PARAGRAPH = "\n\n"


def tokenize(text: str, start: Place) -> Iterator[str]:
    """Verbatim text comes out as a space."""
    file, line = start
    for match in _TOKEN.finditer(text):
        token = match.group()
        if match.lastgroup is None:
            yield token
            continue
        if match["comment"]:
            comment = Comment(Place(file, line))
            comment.text = match["comment"]
            yield comment
        if match["unclosed"] is not None:
            raise Place(file, line).error(f"\\begin{{{match['name']}}} is never closed")
        if token == "\\\n":
            yield "\\ "
        line += token.count("\n")
        yield Break(Place(file, line), PARAGRAPH if match["blank"] else "\n")


def is_command(token: str) -> bool:
    return token.startswith("\\")


def read_source(path: Path, room: int = MAX_DOCUMENT_BYTES) -> str:
    """Bytes that are not UTF-8 do no harm in prose, and a formula that holds one is refused."""
    try:
        if not path.is_file():
            raise BadInput(f"{path}: no such file")
        if path.stat().st_size > room:
            raise BadInput(f"{path}: the document is larger than the limit of {MAX_DOCUMENT_BYTES:,} bytes")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    if "\0" in text:
        raise BadInput(f"{path}: it holds NUL bytes, so it is not UTF-8 text; save it as UTF-8")
    return unicodedata.normalize("NFC", text)
