"""Digests of our own source, which tell Snakemake to rerun a step when code that it imports changes."""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from wisecrack.paths import PACKAGE


def code_digest(modules: Iterable[str]) -> str:
    """Comments, docstrings and layout do not count."""
    return hashlib.sha256("".join(_logic(module) for module in sorted(modules)).encode()).hexdigest()[:16]


def imported_by(module: str) -> set[str]:
    """The module, and every module of ours that it may import, however indirectly or late."""
    found, pending = set(), [module]
    while pending:
        if (name := pending.pop()) not in found and _source(name).is_file():
            found.add(name)
            pending += _imports(name)
    return found


def _source(module: str) -> Path:
    return PACKAGE.parent / f"{module.replace('.', '/')}.py"


@cache
def _tree(module: str) -> ast.Module:
    return ast.parse(_source(module).read_bytes())


@cache
def _imports(module: str) -> list[str]:
    names = []
    for node in ast.walk(_tree(module)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return [name for name in names if name.startswith(f"{PACKAGE.name}.")]


@cache
def _logic(module: str) -> str:
    for node in ast.walk(_tree(module)):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return ast.unparse(_tree(module))
