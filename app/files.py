"""Writes files atomically, and never over one that lemmacheck did not write."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from lemmacheck.symbolic.kernel.certificates import FORMAT
from lemmacheck.symbolic.syntax.plain import BadInput

MANIFEST = ".lemmacheck-files"  # in a report's folder: the digests of the files that lemmacheck wrote there
_CERTIFICATE = re.compile(rb'\s*\{\s*"format"\s*:\s*"%s"' % FORMAT.encode())


def file_name(id: str) -> str:
    """The id, with whatever would leave the folder or hide the file percent-encoded. No two ids share a name."""
    name = re.sub(r"^\.|[^\w.:#@+=,() -]", _percent_encoded, id)
    encoded = name.encode()
    return name if len(encoded) <= 200 else f"{encoded[:160].decode(errors='ignore')}%%{_digest(encoded)[:32]}"


def write_certificate(path: Path, text: str) -> None:
    check_certificate_path(path)
    _replace(path, text.encode())


def check_certificate_path(path: Path) -> None:
    if not os.path.lexists(path):
        return
    if path.is_file() and not path.is_symlink():
        with path.open("rb") as file:
            if _CERTIFICATE.match(file.read(200)):
                return
    raise _foreign(path)


def write_files(directory: Path, files: Mapping[str, str | bytes]) -> None:
    """Make `files`, by relative path, the files that lemmacheck has in the folder. A conflict changes nothing."""
    contents = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    new = {name: [_digest(content)] for name, content in contents.items()}
    old = _read_manifest(directory / MANIFEST)
    both = {name: old.get(name, []) + new.get(name, []) for name in old | new}

    def ours(name: str) -> bool:
        path = directory / name
        inside = path.resolve().is_relative_to(directory.resolve()) and not path.is_symlink()
        return inside and path.is_file() and _digest(path.read_bytes()) in both[name]

    for name in new:
        if os.path.lexists(directory / name) and not ours(name):
            raise _foreign(directory / name)
    for folder in {directory / parent for name in new for parent in Path(name).parents[:-1]}:
        if folder.is_symlink() or folder.exists() and not folder.is_dir():
            raise _foreign(folder)
    _write_manifest(directory, both)  # a run that is interrupted leaves files of either kind
    for name, content in contents.items():
        _replace(directory / name, content)
    for name in filter(ours, old.keys() - new.keys()):
        (directory / name).unlink()
    _write_manifest(directory, new)


def _read_manifest(path: Path) -> dict[str, list[str]]:
    if not os.path.lexists(path):
        return {}
    try:
        return {name: list(digests) for name, digests in json.loads(path.read_bytes())["written"].items()}
    except AttributeError, KeyError, TypeError, ValueError:
        raise _foreign(path) from None


def _write_manifest(directory: Path, digests: Mapping[str, list[str]]) -> None:
    _replace(directory / MANIFEST, json.dumps({"written": digests}, indent=0, sort_keys=True).encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _foreign(path: Path) -> BadInput:
    return BadInput(f"{path}: lemmacheck did not write this, or it has been edited; move it or choose another place")


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".lemmacheck-{os.urandom(8).hex()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _percent_encoded(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode(errors="surrogatepass"))
