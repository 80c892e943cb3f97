"""Users' Markdown and code as HTML, in which whatever markup they wrote stays text."""

import asyncio
import html
import json
from textwrap import dedent
from typing import Literal

import pygments
from markdown_it import MarkdownIt
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from dagpod_controller.api import limits
from dagpod_controller.manifests.writer import to_yaml

_LONGEST_STYLED = 200 * limits.KIB
"""Longer text is shown plain: styling it would take seconds."""

# An image would make the browser call a host of the author's choice.
_MARKDOWN = MarkdownIt("js-default").disable("image")


async def markdown(text: str | None) -> str | None:
    if not text or len(text) > _LONGEST_STYLED:
        return text and f"<pre>{html.escape(text)}</pre>"
    return await asyncio.to_thread(_render, dedent(text))


def _render(text: str) -> str:
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        # The content security policy forbids the inline style that aligns a table's column.
        token.attrs.pop("style", None)
    return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


async def code(text: str, language: Literal["yaml", "python", "json"]) -> str:
    """Each line is one `span`, which the style sheet can number."""
    if len(text) > _LONGEST_STYLED:
        return f"<pre>{html.escape(text)}</pre>"
    lexer = get_lexer_by_name(language, stripnl=False)
    styled = await asyncio.to_thread(pygments.highlight, text, lexer, HtmlFormatter(nowrap=True))
    lines = styled.removesuffix("\n").split("\n")
    return "<pre>" + "".join(f'<span class="line">{line}\n</span>' for line in lines) + "</pre>"


async def yaml_code(value: object) -> str:
    return await code(await asyncio.to_thread(to_yaml, value), "yaml")


def json_text(value: object) -> str:
    """Pages get users' values as text, since JavaScript would round a large integer."""
    return json.dumps(value, indent=2, ensure_ascii=False)
