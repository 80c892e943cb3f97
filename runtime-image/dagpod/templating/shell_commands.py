"""The commands that evaluate their arguments or their input, where no quoting keeps a value as data."""

from __future__ import annotations

import re
from itertools import dropwhile, pairwise, takewhile
from typing import NamedTuple

from dagpod.templating.fields import SHELLS
from dagpod.templating.quoting import refusal

PLAIN = re.compile(r"[A-Za-z0-9_@%+:./-]+")
_NUMBER = re.compile(r" *-?[0-9]+ *")
_COMPARISONS = {"-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-v"}
_WRAPPERS = {
    *("sudo", "doas", "exec", "env", "timeout", "nohup", "nice", "sshpass", "xargs"),
    *("docker", "podman", "kubectl"),
}
_DECLARING = ("declare", "local", "typeset", "export", "readonly")
_NAMING = {"read": "", "unset": "", "printf": "-v", "test": "-v", "[": "-v", "wait": "-p"}
"""Commands that take a variable's name, which may have a subscript: anywhere, or after this option."""
_ASSIGNMENT = re.compile(r"""['"]?(\w+)\+?=""")
_OPERAND = re.compile(r"(?<![#\w])[A-Za-z_]\w*|(?<=[${])[0-9]")
_STDIN = ("/dev/stdin", "/dev/fd/0")
_TAKING_A_SCRIPT = {*SHELLS, "su", "runuser", "flock"}
"""After `-c`."""
_SSH_OPTION_WITH_A_VALUE = re.compile(r"-[46AaCfGgKkMNnqsTtVvXxYy]*[BbcDEeFIiJLlmOoPpQRSWw]")


class Word(NamedTuple):
    text: str
    values: list[str]
    """The supplied values in it."""

    @property
    def program(self) -> str:
        name = re.sub(r"""['"\\]""", "", self.text).rpartition("/")[2]
        return "bash" if re.fullmatch(r"\$\{?(SHELL|BASH)\}?", name) else name

    @property
    def runs_a_command(self) -> bool:
        """Then its values are that command's arguments, and seldom its output."""
        return bool(re.search(r"\$\((?!\()|`", self.text))


class Variables:
    """The values that a script puts in its own variables, since `n=VALUE; ((n))` evaluates them too."""

    def __init__(self) -> None:
        self._values: dict[str, set[str]] = {}
        self._integers: set[str] = set()
        self.are_evaluated = False

    def values_in(self, name: str) -> list[str]:
        return list(self._values.get(name, ()))

    def evaluate(self, name: str) -> None:
        self.are_evaluated = True
        check_numbers(self.values_in(name))

    def follow(self, words: list[Word]) -> None:
        if _declares(words, "i"):
            self._integers.update(word.text.partition("=")[0] for word in words)
        for name, word in _assignments(words):
            if not word.runs_a_command:
                self._values.setdefault(name, set()).update(word.values)
                check_numbers(word.values if name in self._integers else [])
        for word in _arithmetic(words):
            if word.runs_a_command:
                self.are_evaluated = True
            elif word.text not in _COMPARISONS:
                for name in _OPERAND.findall(word.text):
                    self.evaluate(name)


def check_code(values: list[str]) -> None:
    if not all(map(PLAIN.fullmatch, filter(None, values))):
        raise refusal("in text that a shell parses again", "pass it in `env` or as an argument, or ")


def check_numbers(values: list[str]) -> None:
    if not all(map(_NUMBER.fullmatch, values)):
        raise refusal("in shell arithmetic or a subscript unless it is a whole number")


def copies_its_input(words: list[Word]) -> bool:
    return _name(words) in ("cat", "tee")


def printed_by(words: list[Word]) -> list[str]:
    return [value for word in words for value in word.values] if _name(words) in ("echo", "printf") else []


def check_command(words: list[Word]) -> None:
    """Refuses values in the arguments that a shell evaluates."""
    if not any(word.values for word in words):
        return
    command = _unwrapped(words)
    for word in (*_scripts(words), *_code(command)):
        check_code(word.values)
    for word in _arithmetic(command):
        check_numbers([value for value in word.values if "[" in value or not word.runs_a_command])
    if any("[" in value for word in _names(command) for value in word.values):
        raise refusal("in the name of a variable")


def runs_its_input(words: list[Word]) -> bool:
    """Whether standard input is a script to this command, as it is to `sudo bash` or `ssh host`."""
    command = _unwrapped(words)
    name, texts = _name(command), [word.text for word in command[1:]]
    if name == "ssh":
        remote = _after_ssh_options(_after_ssh_options(command[1:])[1:])
        return not remote or runs_its_input(remote)
    if name == "su":
        return not _scripts(command)
    files = re.sub(r"(?<!\S)(?:[-+]\w*[oO] \S+|[-+]\S*)", "", " ".join(texts)).split()
    return name in (*SHELLS, "source", ".") and ("-s" in texts or not files or files[0] in _STDIN)


def _name(words: list[Word]) -> str:
    return words[0].program if words else ""


def _unwrapped(words: list[Word]) -> list[Word]:
    """From the program on: past assignments, and past a wrapper such as `sudo` if a shell or ssh follows."""
    words = list(dropwhile(lambda word: re.match(r"\w+=|-", word.text), words))
    if _name(words) in _WRAPPERS:
        return list(dropwhile(lambda word: word.program not in (*SHELLS, "ssh", "su"), words))
    return words


def _declares(words: list[Word], attributes: str) -> bool:
    """Whether this is like `declare -i`, with one of these letters."""
    return (
        bool(words)
        and words[0].program in _DECLARING
        and any(re.match(f"-[A-Za-z]*[{attributes}]", word.text) for word in words)
    )


def _assignments(words: list[Word]) -> list[tuple[str, Word]]:
    if _name(words) == "for":
        return [(words[1].text, word) for word in words[3:]]
    stated = words[1:] if _name(words) in _DECLARING else takewhile(lambda word: "=" in word.text, words)
    return [(found[1], word) for word in stated if (found := _ASSIGNMENT.match(word.text))]


def _arithmetic(words: list[Word]) -> list[Word]:
    texts = [word.text for word in words]
    if texts[:1] == ["let"] or _declares(words, "i"):
        return words
    return [
        word
        for index, word in enumerate(words)
        if texts[0] == "[[" and not _COMPARISONS.isdisjoint(texts[max(index - 1, 0) : index + 2])
    ]


def _code(command: list[Word]) -> list[Word]:
    """The arguments that are parsed again."""
    name = _name(command)
    if name in ("eval", "ssh", "alias", "watch") or _declares(command, "aAn"):
        return command
    if name == "trap":
        return [word for word in command[1:] if word.text != "--"][:1]
    return [word for word in command[1:2] if name in (*SHELLS, "source", ".") and word.text.startswith("<(")]


def _names(command: list[Word]) -> list[Word]:
    name = _name(command)
    if name in _DECLARING:
        return [word for word in command if not _ASSIGNMENT.match(word.text)]
    return [word for before, word in pairwise(command) if _NAMING.get(name) in ("", before.text)]


def _scripts(words: list[Word]) -> list[Word]:
    """The first word that is no option after each `-c` of a shell, wherever in the command that is."""
    scripts, in_a_shell, comes_next = [], False, False
    for word in words:
        if comes_next and not (word.text.startswith("-") and not word.values):
            scripts.append(word)
            comes_next = False
        in_a_shell = in_a_shell or word.program in _TAKING_A_SCRIPT
        comes_next = comes_next or (in_a_shell and bool(re.fullmatch(r"-[a-z]*c[eilux]*", word.text)))
    return scripts


def _after_ssh_options(words: list[Word]) -> list[Word]:
    while words and words[0].text.startswith("-"):
        words = words[2 if _SSH_OPTION_WITH_A_VALUE.fullmatch(words[0].text) else 1 :]
    return words
