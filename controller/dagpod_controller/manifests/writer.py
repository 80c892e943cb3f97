"""YAML that every parser reads as the same JSON."""

import re
from typing import Any

import yaml

from dagpod_controller.manifests.scalars import is_word

_UNAMBIGUOUS_START = re.compile(r"[^\W\d]|/|--[A-Za-z]")
_ODD_LINE_BREAK = re.compile("[\r\x85\u2028\u2029]")
_NO_FOLDING = 2**30


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    """libyaml falls back to quotes by itself wherever the syntax needs them."""
    if _ODD_LINE_BREAK.search(text):
        style = '"'
    elif "\n" in text:
        style = "|"
    elif is_word(text) or not _UNAMBIGUOUS_START.match(text):
        style = '"'
    else:
        style = None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _represent_text)


def to_yaml(*documents: Any) -> str:
    return yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_NO_FOLDING)
