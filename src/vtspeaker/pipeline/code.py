"""Digests of the code that a stage runs: its modules, all that they import, and their libraries."""

import ast
import hashlib
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

_SOURCE = Path(__file__).parents[2]
# These cannot change a result, except through values that are in the job's digest already.
_IGNORED = {"vtspeaker.settings", "vtspeaker.progress", "vtspeaker.errors"}
_DISTRIBUTIONS = {"yaml": "pyyaml", "sklearn": "scikit-learn"}


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def _file(module: str) -> Path:
    return _SOURCE.joinpath(*module.split(".")).with_suffix(".py")


@cache
def _scan(module: str) -> tuple[str, set[str]]:
    """A module's own digest, blind to comments, docstrings and layout, and what it imports."""
    if not module.startswith("vtspeaker"):
        return version(_DISTRIBUTIONS.get(module, module)), set()
    tree, names = ast.parse(_file(module).read_bytes()), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[ast.get_docstring(node) is not None :]
    own = {name for name in names if name.startswith("vtspeaker") and _file(name).exists()}
    libraries = {name.split(".")[0] for name in names} - {"vtspeaker", *sys.stdlib_module_names}
    template = _file(module).with_suffix(".jinja")
    text = ast.dump(tree) + (template.read_text() if template.exists() else "")
    return digest(text), (own - _IGNORED) | libraries


def code_digest(modules: Iterable[str]) -> str:
    found, pending = {}, set(modules)
    while pending:
        module = pending.pop()
        found[module], imports = _scan(module)
        pending |= imports - found.keys()
    return digest(str(sorted(found.items())))
