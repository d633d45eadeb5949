"""Expands a document as TeX would: macros, conditionals and included files. Nothing in it is ever run."""

import operator
import os
import re
from collections import ChainMap
from collections.abc import Callable, MutableMapping
from dataclasses import replace
from pathlib import Path

from ..plain import MAX_CHARACTERS, BadInput
from .macros import DEFINERS, Macro
from .stream import Stream
from .symbols import ARGUMENTS, BUILT_IN, SIZES, SYNONYMS, commands
from .tokens import MAX_DOCUMENT_BYTES, Place, is_command, read_source

SECTIONS = (r"\part", r"\chapter", r"\section", r"\subsection", r"\subsubsection")
# Styles redefine these for their looks, not their meaning.
_FIXED = (
    SIZES | {"\\\\", *SECTIONS, *DEFINERS} | commands("begin end label tag ref eqref input include csname underbrace")
)
# Files of the TeX distribution that papers \input.
_STANDARD_FILES = frozenset(("glyphtounicode", "xy", "xypic", "epsf", "pdfcolor", "insbox"))
# Each file counts as at least this much, which bounds the number of files.
_SMALLEST_FILE = 2000
_COMPARISON = re.compile(r"\s*(-?\d{1,9})\s*([<=>])\s*(-?\d{1,9})(\s.*)?", re.DOTALL)
_COMPARE = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_EITHER = Macro((r"\ifundecided", "#2", r"\else", "#3", r"\fi"), 3)
_PRELUDE = {
    r"\mathchoice": Macro(("{", "#1", "}"), 4),
    r"\AtBeginDocument": Macro(("#1",), 1),
    **dict.fromkeys(commands("ifthenelse iftoggle ifbool ifdef ifundef IfFileExists @ifundefined"), _EITHER),
}
_BARS = {r"\abs": ("|", "|"), r"\norm": (r"\|", r"\|")}
# Brackets that packages of the TeX distribution define.
_DELIMITERS = {
    "physics": _BARS,
    "commath": {**_BARS, r"\del": ("(", ")"), r"\sbr": ("[", "]"), r"\cbr": (r"\{", r"\}")},
}


class Expander(Stream):
    """`next()` gives the tokens that are left. `\\begin{name}` and `\\end{name}` are one token each."""

    def __init__(self, macros: MutableMapping[str, Macro] | None = None) -> None:
        super().__init__()
        self.macros: MutableMapping[str, Macro] = dict(_PRELUDE) if macros is None else macros
        self.groups: list[dict[str, Macro | None]] = []  # for each open group, the meanings to restore
        self.conditionals: list[bool] = []  # for each open one, whether it was decided
        self.undecided = 0
        self.flags: dict[str, bool | None] = {"true": True, "false": False}
        self.hidden: set[str] = set()  # environments that are comments
        self.in_math = False
        self.due: list[int] = []  # for each argument that a command such as \frac awaits, the groups open around it
        self.in_package = False
        self.packages: set[Path] = set()
        self.folder: Path | None = None
        self.room = MAX_DOCUMENT_BYTES
        self.actions: dict[str, Callable[[str], None]] = {
            **dict.fromkeys(DEFINERS, self._define),
            **dict.fromkeys(commands("let LetLtxMacro NewCommandCopy"), self._let),
            **dict.fromkeys(commands("input include subfile import subimport"), self._input),
            **dict.fromkeys(commands("usepackage RequirePackage"), self._packages),
            r"\newif": self._newif,
            r"\excludecomment": self._exclude,
        }

    def load(self, path: Path) -> None:
        """Read the file next. Later files are looked for beside the first."""
        self.folder = self.folder or path.parent
        text = read_source(path, self.room)
        if any(path.samefile(other) for _, other in self.sources if other):
            raise BadInput(f"{path} includes itself")
        if sum(other is not None for _, other in self.sources) > 50:
            raise BadInput(f"{path}: files are nested more than 50 deep")
        self.room -= max(len(text), _SMALLEST_FILE)
        self.open(text, Place(str(path), 1), path)

    @property
    def in_main_file(self) -> bool:
        return sum(path is not None for _, path in self.sources) <= 1

    def expand(self, text: str) -> list[str]:
        """The tokens of a formula, under the macros that are defined so far."""
        inner = Expander(ChainMap({}, self.macros))
        inner.flags, inner.in_math, inner.allowance = self.flags, True, self.allowance
        inner.open(text, Place("", self.place.line))
        try:
            return list(iter(inner.next, ""))
        finally:
            self.allowance = inner.allowance

    def next(self) -> str:
        while True:
            while self.due and self.due[-1] >= len(self.groups):
                if self.due.pop() == len(self.groups):
                    self._brace_argument()
                    break
            token = self.take()
            if token in (r"\begin", r"\end"):
                token = f"{token}{{{self.name()}}}"
                if token in self.hidden:
                    self._skip_environment(token)
                    continue
            if token in ("{", r"\begingroup") or token.startswith(r"\begin{") and token != r"\begin{document}":
                self.groups.append({})
                if len(self.groups) > MAX_CHARACTERS:
                    raise self.error(f"more than {MAX_CHARACTERS:,} braces and environments are open")
            elif (token in ("}", r"\endgroup") or token.startswith(r"\end{")) and self.groups:
                self._leave_group()
            if not is_command(token):
                return token
            if left := self._command(token):
                return left

    def _command(self, token: str) -> str:
        """What is left of a command, or "" if it has done its work."""
        macro = self.macros.get(token)
        if macro and macro.undecided:
            return token + " (whose definition depends on a conditional)"
        if macro and macro.builtin:
            token = macro.builtin
        elif macro and macro.body is not None and not self.in_package:
            self.insert(macro.expansion(self), token)
            return ""
        if token in self.actions:
            self.actions[token](token)
            return ""
        if token in (r"\else", r"\fi") and self.conditionals:
            return self._end_branch(token)
        if self._is_conditional(token):
            return self._begin_conditional(token)
        if (setting := re.fullmatch(r"\\(.+)(true|false)", token)) and setting[1] in self.flags:
            self.flags[setting[1]] = None if self.undecided else setting[2] == "true"
            return ""
        if self.in_math:
            self.due += [len(self.groups)] * ARGUMENTS.get(SYNONYMS.get(token, token), 0)
        return token

    def _brace_argument(self) -> None:
        r"""In `\frac1\size`, the denominator is all that `\size` expands to."""
        if token := self.single():
            self.returned += ["}", token, "{"] if token in self.macros else [token]

    def _leave_group(self) -> None:
        for name, macro in self.groups.pop().items():
            if macro:
                self.macros[name] = macro
            else:
                self.macros.pop(name, None)

    def _assign(self, name: str, macro: Macro, lasting: bool = False) -> None:
        if name in _FIXED or not is_command(name):
            return
        old = self.macros.get(name)
        if self.groups and not lasting:
            self.groups[-1].setdefault(name, old)
        self.macros[name] = replace(macro, undecided=True) if self.undecided and old and old != macro else macro

    def _define(self, command: str) -> None:
        for name, macro in DEFINERS[command](self):
            if command != r"\providecommand" or name not in self.macros and name not in BUILT_IN:
                self._assign(name, macro, lasting=command in (r"\gdef", r"\xdef"))

    def _let(self, _: str) -> None:
        name = self.name()
        self.accept("=")
        old = self.single() if self.peek() != "{" else self.name()
        if name.startswith(r"\if") and old.startswith(r"\if"):
            self.flags[name[3:]] = self.flags.get(old[3:])
        else:
            self._assign(name, self.macros.get(old) or (Macro(None, builtin=old) if is_command(old) else Macro((old,))))

    def _exclude(self, _: str) -> None:
        self.hidden.add(rf"\begin{{{self.name()}}}")

    def _skip_environment(self, opener: str) -> None:
        start = self.place
        while (token := self.take()) != r"\end" or rf"\begin{{{self.name()}}}" != opener:
            if not token:
                raise start.error(f"{opener:.60} is never closed")

    def _newif(self, _: str) -> None:
        self.flags[self.single()[3:]] = False

    def _is_conditional(self, token: str) -> bool:
        if not token.startswith(r"\if") or token == r"\iff" or token in self.macros:
            return False
        return token[3:] in self.flags or token == r"\ifundecided" or self.peek() != "{"

    def _test(self, token: str) -> bool | None:
        if token == r"\ifmmode":
            return self.in_math
        if token == r"\ifdefined":
            return self.single() in self.macros
        if token == r"\ifx":
            first, second = self.single(), self.single()
            return first not in self.macros if second in (r"\undefined", r"\@undefined") else None
        if token == r"\if" and self.peek().strip() == "0":
            return False
        return self._compare() if token == r"\ifnum" else self.flags.get(token[3:])

    def _compare(self) -> bool | None:
        text = ""
        for _ in range(5):
            token = self.take()
            macro = self.macros.get(token)
            if is_command(token) and not (macro and macro.body and not macro.undecided):
                self.returned.append(token)
                break
            text += "".join(macro.body or ()) if macro else token
            if found := _COMPARISON.fullmatch(text):
                return _COMPARE[found[2]](int(found[1]), int(found[3]))
        return None

    def _begin_conditional(self, token: str) -> str:
        """Both branches of an undecided conditional are read, and a formula that holds one is refused."""
        holds = self._test(token)
        if holds is not False or self._skip_branch(token) == r"\else":
            self.conditionals.append(holds is not None)
            self.undecided += holds is None
        return token if holds is None else ""

    def _end_branch(self, token: str) -> str:
        decided = self.conditionals[-1]
        if token == r"\else" and not decided:
            return token
        if token == r"\else":
            self._skip_branch(token)
        self.conditionals.pop()
        self.undecided -= not decided
        return ""

    def _skip_branch(self, opener: str) -> str:
        start, depth = self.place, 0
        while token := self.take():
            macro = self.macros.get(token)
            token = macro.builtin if macro and macro.builtin else token
            if token in (r"\else", r"\fi") and not depth:
                return token
            if token == r"\newif":
                self.single()
            depth += self._is_conditional(token) - (token == r"\fi")
        raise start.error(rf"{opener:.40} has no \fi")

    def _input(self, command: str) -> None:
        if self.folder is None:
            raise self.error(f"{command} cannot be used here")
        if self.peek() == "{":
            name = self._file_name()
        else:
            name, _, rest = (self.single() + self.take()).partition(" ")
            self.returned += filter(None, [rest])
        if command.endswith("import"):
            name += "/" + self._file_name()
        name = name.strip().strip('"')
        folders = [self.folder, Path(self.place.file).parent]
        found = _first_file([folder / (name + suffix) for folder in folders for suffix in (".tex", "")])
        if found is None and (self.in_package or self.undecided or name.removesuffix(".tex") in _STANDARD_FILES):
            return
        if found is None:
            raise self.error(f"{command} names {name!r:.100}, but there is no such file in {self.folder}")
        try:
            self.load(found)
        except BadInput as error:
            raise self.error(str(error)) from None

    def _file_name(self) -> str:
        name = self.name()
        try:
            return "".join(self.expand(name)).strip()
        except BadInput as error:
            raise self.error(str(error)) from None

    def _packages(self, _: str) -> None:
        """Take the definitions from the styles that lie beside the paper."""
        self.optional()
        for name in map(str.strip, self.name().split(",")):
            for command, (left, right) in _DELIMITERS.get(name, {}).items():
                self.macros[command] = Macro((r"\left", left, "#1", r"\right", right), 1, paired=True)
            path = self.folder and _first_file([self.folder / f"{name}.sty"])
            if path and path not in self.packages and not self.in_package:
                self.packages.add(path)
                package = Expander(self.macros)
                package.flags, package.folder, package.room = self.flags, self.folder, self.room
                package.in_package = True
                package.load(path)
                while package.next():
                    pass
                self.room = package.room


def _first_file(paths: list[Path]) -> Path | None:
    return next((path for path in paths if os.path.isfile(path)), None)
