"""Loads what there is to check: a bundled paper, or a user's .py, .tex or .jsonl file."""

import importlib
import importlib.util
import json
import sys
import traceback
from contextlib import redirect_stdout
from pathlib import Path

from lemmacheck.spec import Paper, Statement
from lemmacheck.symbolic.syntax.fields import read_row
from lemmacheck.symbolic.syntax.plain import BadInput
lazy from lemmacheck.spec.document import read_document

BUNDLED = {"joint-kl": "lemmacheck.checks.joint_kl", "e2d": "lemmacheck.checks.e2d"}
MAX_BYTES = 20_000_000
MAX_ERRORS = 20


def load(target: str) -> Paper:
    path = Path(target)
    readers = {".py": _read_program, ".tex": _read_document, ".jsonl": _read_claims}
    if target in BUNDLED:
        paper = importlib.import_module(BUNDLED[target]).paper
    elif path.suffix.lower() not in readers:
        raise BadInput(f"{target}: expected a .py, .tex or .jsonl file, or one of {', '.join(BUNDLED)}")
    elif not path.is_file():
        raise BadInput(f"{target}: there is no such file")
    else:
        paper = readers[path.suffix.lower()](path)
    if not paper.statements:
        raise BadInput(f"{target}: there is nothing to check in it")
    paper.validate()
    return paper


def read_text(path: Path, limit: int) -> str:
    if path.stat().st_size > limit:
        raise BadInput(f"{path}: the file is larger than the limit of {limit // 10**6} MB")
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(limit + 1)
    except UnicodeDecodeError:
        raise BadInput(f"{path}: this is not UTF-8 text; save it as UTF-8") from None


def _read_document(path: Path) -> Paper:
    return read_document(path)


def _read_claims(path: Path) -> Paper:
    paper, errors = Paper(path.stem), []
    for number, line in enumerate(read_text(path, MAX_BYTES).split("\n"), 1):
        # Files that were joined together have a byte-order mark at each seam.
        if line := line.lstrip("\ufeff").strip():
            try:
                paper.add(_read_line(line, f"{path}:{number}"))
            except BadInput as error:
                errors.append(str(error))
        if len(errors) == MAX_ERRORS:
            break
    if errors:
        raise BadInput("\n".join(errors))
    return paper


def _read_line(line: str, place: str) -> Statement:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = f"column {error.colno}: {error.msg}" if isinstance(error, json.JSONDecodeError) else "it is too large"
        raise BadInput(f"{place}: expected one JSON object a line; {cause}") from None
    if not isinstance(row, dict):
        raise BadInput(f'{place}: expected an object such as {{"id": "a", "claim": "x <= x + 1"}}')
    if type(row.get("id")) not in (str, int) or not str(row["id"]).strip():
        raise BadInput(f'{place}: the field "id" is missing or is not a name')
    try:
        return Statement(str(row["id"]).strip(), "claim", tuple(read_row(row)), place=place)
    except BadInput as error:
        raise BadInput(f"{place}: {row['id']!s:.80}: {error}") from None


def _read_program(path: Path) -> Paper:
    """Import the file as Python would from its own folder, so that it can import its neighbours."""
    name = path.stem
    while name in sys.modules or name in sys.stdlib_module_names:
        name += "_"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise BadInput(f"{path}: Python cannot import this file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(path.resolve().parent))
    try:
        with redirect_stdout(sys.stderr):
            spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == spec.origin]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        kind = "" if isinstance(error, BadInput) else f"{type(error).__name__}: "
        raise BadInput(f"{path}:{line}: {kind}{error}") from None
    papers = {value for value in vars(module).values() if isinstance(value, Paper)}
    paper = papers.pop() if len(papers) == 1 else getattr(module, "paper", None)
    if not isinstance(paper, Paper):
        raise BadInput(f"{path}: expected one paper, as in `paper = Paper(...)`")
    return paper
