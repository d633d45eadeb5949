import ast
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
FOLDERS = PROJECT["tool"]["setuptools"]["package-dir"]


def imported(files):
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_bytes()))]
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    return {name.split(".")[0] for name in names} - sys.stdlib_module_names - {"lemmacheck"}


def test_every_package_goes_into_the_wheel():
    found = {
        ".".join([package, *file.parent.relative_to(ROOT / folder).parts])
        for package, folder in FOLDERS.items()
        for file in (ROOT / folder).rglob("*.py")
    }
    assert found == set(PROJECT["tool"]["setuptools"]["packages"])


def test_the_dependencies_are_what_the_source_imports():
    used = imported(file for folder in FOLDERS.values() for file in (ROOT / folder).rglob("*.py"))
    listed = {requirement.split(">")[0].removeprefix("python-") for requirement in PROJECT["project"]["dependencies"]}
    assert used - {"pytest"} == listed  # only pytest itself loads the plugin


def test_the_kernel_imports_only_flint_and_the_standard_library():
    assert imported((ROOT / "symbolic/kernel").glob("*.py")) == {"flint"}
