"""Joins ES modules into one, since a browser takes longer to ask for fifty files than to run them.

Each module becomes a function that returns its exports, so its other names stay its own. It knows the
statements that the pages use: `import { names } from "path";` and `export` before a declaration.
"""

import posixpath
import re
from collections.abc import Mapping
from graphlib import TopologicalSorter

_IMPORT = re.compile(r'^import (\{[\w\s,]*\}) from "(.+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:const|class|function|async function) (\w+))", re.MULTILINE)


def _resolve(importer: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), path))


def _as_function(name: str, source: str) -> str:
    def as_constants(statement: re.Match[str]) -> str:
        return f'const {statement[1].replace(" as ", ": ")} = modules["{_resolve(name, statement[2])}"];'

    exports = ", ".join(found[2] for found in _EXPORT.finditer(source))
    body = _EXPORT.sub(r"\1", _IMPORT.sub(as_constants, source))
    body = body.replace("import.meta.url", f'new URL("{name}", import.meta.url)')
    return f'modules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();\n'


def bundle(sources: Mapping[str, str]) -> str:
    """`sources` are by path from the bundle's folder. What else they import stays a file of its own."""
    imports = {
        name: [_resolve(name, path) for _, path in _IMPORT.findall(source)]
        for name, source in sources.items()
    }
    return "const modules = {};\n" + "\n".join(
        _as_function(name, sources[name])
        if name in sources
        else f'import * as file{position} from "./{name}";\nmodules["{name}"] = file{position};\n'
        for position, name in enumerate(TopologicalSorter(imports).static_order())
    )
