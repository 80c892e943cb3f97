"""Puts supplied values into a shell script as data.

A value that is not a plain word never enters the script's text. It is assigned to a variable at the very
start, where no quote can be open, and its place gets a reference in the form that suits the quotes around it.
A shell does not parse what it has expanded, so a script that the scanner misreads may split a value, but will
not run it. The exceptions are the places where the shell is asked to evaluate data: there a value is refused.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from dagpod.templating.quoting import HOLE, edited, refusal
from dagpod.templating.shell_commands import (
    PLAIN,
    Variables,
    Word,
    check_code,
    check_command,
    check_numbers,
    copies_its_input,
    printed_by,
    runs_its_input,
)

_HEREDOC = re.compile(r"""[0-9]*<<(-?)[ \t]*((?:'[^']*'|"[^"]*"|\\.|[^\s;&|<>()'"\\`])+)""")
_REDIRECTION = re.compile(r"[0-9]*(<<<|[<>]&|&>>?|>[>|]|<>|[<>](?!\())[ \t]*")
_PIPE = re.compile(r"\|(?!\|)")
_VARIABLE = re.compile(r"[A-Za-z_]\w*|(?<=\$)[0-9]")
_SUBSTITUTION = re.compile(r"`|\$[({]|[<>]\(")
_PARAMETER = re.compile(r"[#!]?(?:\w+|[@*#?$!-])?")
_NAME = re.compile(r"\$(\w+)(?=\0)")
_SUBSCRIPTED = re.compile(r"(?:[A-Za-z_]\w*)?\[(?=[^\s=]*\]\+?=)")
_BEFORE_A_COMMAND = {
    "if",
    "then",
    "elif",
    "else",
    "while",
    "until",
    "do",
    "!",
    "{",
    "time",
    "command",
    "builtin",
}

_BARE, _DOUBLE, _SINGLE, _ANSI = '"${%s}"', "${%s}", "'\"${%s}\"'", "'\"${%s}\"$'"
"""How a variable is referred to outside quotes, and inside "…", '…' and $'…'."""


class _Heredoc(NamedTuple):
    start: int
    end: int
    """Where the delimiter is written."""
    strips_tabs: bool


class _Command(NamedTuple):
    words: list[Word]
    input: list[str]
    heredocs: list[_Heredoc]
    """The values and here-documents that reach its standard input, through a pipe too."""


def fill(source: str, values: list[str]) -> str:
    scanner = _Scanner(source, values)
    scanner.commands()
    if scanner.unplaced:
        raise refusal("in the delimiter of a here-document")
    # A function, `read` or a file can carry a value into arithmetic unseen, where a subscript runs commands.
    if scanner.variables.are_evaluated and any(_SUBSTITUTION.search(v.partition("[")[2]) for v in values):
        raise refusal("beside arithmetic on a variable when it holds a command in brackets")
    assignments = " ".join(f"{name}={_quoted(value)}" for value, name in scanner.names.items())
    script = edited(source, scanner.edits)
    return f"{assignments}; {script}" if assignments else script


def _quoted(value: str) -> str:
    return "'" + value.replace("'", "'\\''") + "'"


class _Scanner:
    """One method for each kind of context, which starts after its opening mark and passes its closing one."""

    def __init__(self, source: str, values: list[str]) -> None:
        self._source = source
        self._position, self._end = 0, len(source)
        self._heredocs: list[_Heredoc] = []
        self._placed: list[str] = []
        self.variables = Variables()
        self._scripts: set[_Heredoc] = set()
        self._in_arithmetic = self._in_heredoc = self._in_backticks = False
        self.unplaced = dict(zip((hole.start() for hole in re.finditer(HOLE, source)), values, strict=True))
        self.names: dict[str, str] = {}
        self.edits: list[tuple[int, int, str]] = []

    def commands(self, closer: str = "") -> None:
        outer, self._in_arithmetic = self._in_arithmetic, False
        first = len(self._placed)
        command = _Command([], [], [])
        open_cases = 0
        while self._position < self._end:
            words = command.words
            in_test = bool(words) and words[0].text == "[[" and words[-1].text != "]]"
            if self._take(" ") or self._take("\t") or self._take("\\\n") or self._redirection(command):
                continue
            character = self._source[self._position]
            if character == "#":
                self._comment()
            elif in_test and character in "&|()":
                self._position += 1
            elif character in ";&|\n()":
                if not in_test and (words or character != "\n"):
                    command = self._end_command(command)
                if self._operator(closer if not open_cases else ""):
                    break
            elif (word := self._word()).text == "{" and words and words[0].text == "function":
                words.clear()
            elif word.text not in _BEFORE_A_COMMAND or words:
                open_cases += 0 if words else {"case": 1, "esac": -1}.get(word.text, 0)
                words.append(word)
        self._end_command(command)
        self._in_arithmetic = outer
        self.variables.are_evaluated |= outer
        if outer and any("[" in value for value in self._placed[first:]):
            raise refusal("in a command whose output is arithmetic")

    def _take(self, text: str) -> bool:
        found = self._source.startswith(text, self._position, self._end)
        self._position += len(text) * found
        return found

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._source, self._position, self._end):
            self._position = found.end()
        return found

    def _find(self, text: str) -> int:
        found = self._source.find(text, self._position, self._end)
        return self._end if found < 0 else found

    def _operator(self, closer: str) -> bool:
        """Returns whether it was the closer."""
        if self._take("(("):
            self._arithmetic("))")
        elif self._take("("):
            self.commands(")")
        elif self._take("\n"):
            heredocs, self._heredocs = self._heredocs, []
            for heredoc in heredocs:
                self._heredoc(heredoc)
        else:
            self._position += 1
            return self._source[self._position - 1] == closer
        return False

    def _redirection(self, command: _Command) -> bool:
        if found := self._match(_HEREDOC):
            self._heredocs.append(heredoc := _Heredoc(*found.span(2), bool(found[1])))
            command.heredocs.append(heredoc)
        elif found := self._match(_REDIRECTION):
            target = self._word()
            if found[1] == "<<<":
                command.input.extend(target.values)
            elif found[1] == ">&":  # bash expands this file name twice.
                check_code(target.values)
        return found is not None

    def _end_command(self, command: _Command) -> _Command:
        """Checks it, and returns the one that follows."""
        words = command.words
        check_command(words)
        self.variables.follow(words)
        if runs_its_input(words):
            check_code(command.input)
            self._scripts.update(command.heredocs)
        if not _PIPE.match(self._source, self._position):
            return _Command([], [], [])
        return command._replace(words=[]) if copies_its_input(words) else _Command([], printed_by(words), [])

    def _expand(self, name: str) -> None:
        self._placed += self.variables.values_in(name)
        if self._in_arithmetic:
            self.variables.evaluate(name)

    def _comment(self) -> None:
        self._literal(self._find("\n"), _DOUBLE)

    def _word(self) -> Word:
        start, first = self._position, len(self._placed)
        if self._match(_SUBSCRIPTED):
            self._arithmetic("]")
        elif self._take("<(") or self._take(">("):
            self.commands(")")
        while self._position < self._end and self._source[self._position] not in " \t\n;&|()<>":
            self._step(_BARE)
        return Word(self._source[start : self._position], self._placed[first:])

    def _step(self, form: str, has_quotes: bool = True) -> None:
        """Passes one character, or all of the quote or expansion that it opens."""
        start = self._position
        if self._take(HOLE):
            self._place(start, form)
        elif self._source[start] == "\\":
            self._backslash(form, "" if form == _BARE else "\\\\")
        elif self._take("`"):
            self._backticks()
        elif self._source[start] == "$":
            self._dollar(form)
        elif has_quotes and form == _BARE and self._take("'"):
            self._literal(self._find("'"), _SINGLE)
            self._take("'")
        elif has_quotes and self._take('"'):
            while self._position < self._end and not self._take('"'):
                self._step(_DOUBLE, has_quotes=False)
        else:
            self._position += 1

    def _backslash(self, form: str, before_a_value: str) -> None:
        start = self._position
        if self._take("\\" + HOLE):
            self.edits.append((start, start + 1, before_a_value))
            self._place(start + 1, form)
        else:
            self._position += 2

    def _dollar(self, form: str) -> None:
        start = self._position
        if self._take("$" + HOLE):
            self.edits.append((start, start + 1, "\\$"))
            self._place(start + 1, form)
        elif name := self._match(_NAME):
            self._expand(name[1])
            self.edits.append((*name.span(), f"${{{name[1]}}}"))
        elif self._take("$(("):
            self._arithmetic("))")
        elif self._take("$("):
            self.commands(")")
        elif self._take("$["):
            self._arithmetic("]")
        elif self._take("${"):
            self._parameter(form)
        elif form == _BARE and self._take("$'"):
            self._ansi()
        elif not self._take("$$"):
            self._position += 1
            if variable := self._match(_VARIABLE):
                self._expand(variable[0])

    def _ansi(self) -> None:
        while self._position < self._end and not self._take("'"):
            if self._source[self._position] == "\\":
                self._backslash(_ANSI, "\\\\")
            else:
                self._literal(self._position + 1, _ANSI)

    def _parameter(self, form: str) -> None:
        if name := self._match(_PARAMETER):
            self._expand(name[0])
        if self._take("["):
            self._arithmetic("]")
        if re.match(r":[^-=?+]", self._source[self._position : self._position + 2]):
            self._arithmetic("}")
            return
        while self._position < self._end and not self._take("}"):
            # Quotes nest here, and keep a value from being read as a pattern.
            self._step(_BARE if self._source[self._position] == HOLE else form)

    def _arithmetic(self, closer: str) -> None:
        outer, self._in_arithmetic = self._in_arithmetic, True
        depth = 0
        while self._position < self._end and (depth > 0 or not self._take(closer)):
            depth += {"(": 1, "[": 1, ")": -1, "]": -1}.get(self._source[self._position], 0)
            if variable := self._match(_VARIABLE):
                self._expand(variable[0])
            else:
                self._step(_DOUBLE)
        self._in_arithmetic = outer

    def _backticks(self) -> None:
        body = re.compile(r"(?:\\.|[^`\\])*", re.S).match(self._source, self._position, self._end)
        outer = self._end, self._in_backticks
        self._end, self._in_backticks = body.end() if body else self._end, True
        self.commands()
        self._position = self._end + 1
        self._end, self._in_backticks = outer

    def _literal(self, end: int, form: str) -> None:
        while (hole := self._source.find(HOLE, self._position, end)) >= 0:
            self._place(hole, form)
            self._position = hole + 1
        self._position = end

    def _heredoc(self, heredoc: _Heredoc) -> None:
        written = self._source[heredoc.start : heredoc.end]
        delimiter = re.sub(r"""'([^']*)'|"([^"]*)"|\\(.)""", r"\1\2\3", written)
        indent = "\t*" * heredoc.strips_tabs
        last = re.compile(f"^{indent}{re.escape(delimiter)}$", re.M).search(
            self._source, self._position, self._end
        )
        start, (end, after) = self._position, last.span() if last else (self._end, self._end)
        outer, first = (self._end, self._in_heredoc), len(self._placed)
        self._end, self._in_heredoc = end, True
        if delimiter == written:
            while self._position < end:
                self._step(_DOUBLE, has_quotes=False)
        elif HOLE in self._source[start:end]:
            self._unquote(heredoc, after if last else None)
        self._end, self._in_heredoc = outer
        self._position = after
        if heredoc in self._scripts:
            check_code(self._placed[first:])

    def _unquote(self, heredoc: _Heredoc, after: int | None) -> None:
        """Turns a here-document that expands nothing into one that expands only the references."""
        if self._in_backticks:
            raise refusal("in a quoted here-document inside backticks", "use $(…), or ")
        delimiter = "DAGPOD_END"
        while delimiter in self._source:
            delimiter += "_"
        self.edits.append((heredoc.start, heredoc.end, delimiter))
        if after is not None:
            self.edits.append((self._end, after, delimiter))
        for special in re.compile(r"[\\$`]").finditer(self._source, self._position, self._end):
            self.edits.append((*special.span(), "\\" + special[0]))
        self._literal(self._end, _DOUBLE)

    def _place(self, hole: int, form: str) -> None:
        value = self.unplaced.pop(hole)
        self._placed.append(value)
        if self._in_arithmetic:
            check_numbers([value])
        # In a here-document even a plain word could be the delimiter.
        if self._in_arithmetic or (PLAIN.fullmatch(value) and not self._in_heredoc):
            self.edits.append((hole, hole + 1, value))
        else:
            name = self.names.setdefault(value, f"_dagpod_{len(self.names) + 1}")
            self.edits.append((hole, hole + 1, form % name))
