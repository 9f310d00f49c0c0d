"""A digest of the code that a step can reach, by which Snakemake reruns its rule after an edit."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version

from wisecrack.paths import PACKAGE

# A module of ours, and a name at its top level. The empty name stands for what it does when imported.
Definition = tuple[str, str]
# Every run starts from the tables that these read, so an edit there would rerun all of it. A release does.
PLUMBING = (
    "wisecrack.data.tables",
    "wisecrack.data.delimited",
    "wisecrack.data.atomic",
    "wisecrack.progress",
)


@cache
def code_digest(step: str) -> str:
    """Comments, docstrings and layout do not count. A release does."""
    logic = (_logic(*definition) for definition in sorted(reached_from(step)))
    return hashlib.sha256("\n".join([version("wisecrack"), *logic]).encode()).hexdigest()[:16]


def reached_from(step: str) -> set[Definition]:
    """`step` is a function's dotted name within the package. A class counts whole."""
    module, _, name = f"{PACKAGE.name}.{step}".rpartition(".")
    if name not in _statements(module):
        raise LookupError(f"there is no step {step}")
    found: set[Definition] = set()
    pending = [(module, name)]
    while pending:
        if (definition := pending.pop()) not in found and definition[0] not in PLUMBING:
            found.add(definition)
            pending += [(definition[0], ""), *_uses(*definition)]
    return found


@cache
def _logic(module: str, name: str) -> str:
    return "\n".join(map(ast.dump, _statements(module).get(name, [])))


@cache
def _uses(module: str, name: str) -> list[Definition]:
    return [used for node in _statements(module).get(name, []) for used in _used_by(module, node)]


def _used_by(module: str, statement: ast.stmt) -> Iterator[Definition]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and node.id in _statements(module):
            yield module, node.id
        elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith(PACKAGE.name):
            for alias in node.names:
                yield str(node.module), alias.name
                inner = f"{node.module}.{alias.name}"  # it may be a module
                yield from ((inner, name) for name in _statements(inner))


@cache
def _statements(module: str) -> dict[str, list[ast.stmt]]:
    """The top-level statements, by the names that they bind."""
    path = PACKAGE.parent / f"{module.replace('.', '/')}.py"
    tree = ast.parse(path.read_bytes() if path.is_file() else "")
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    statements: dict[str, list[ast.stmt]] = {}
    for statement in tree.body:
        for name, binding in _bindings(statement):
            statements.setdefault(name, []).append(binding)
    return statements


def _bindings(statement: ast.stmt) -> list[tuple[str, ast.stmt]]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [(name, statement)]
        case ast.ImportFrom(module=module, names=names):
            return [(alias.asname or alias.name, ast.ImportFrom(module, [alias], 0)) for alias in names]
        case ast.Import():
            return []
        case ast.Assign() | ast.AnnAssign():
            variables = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
            return [(node.id, statement) for node in variables if isinstance(node.ctx, ast.Store)] or [
                ("", statement)
            ]
    return [("", statement)]
