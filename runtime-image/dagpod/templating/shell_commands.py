"""The commands that evaluate their arguments or their input, where no quoting keeps a value as data."""

from __future__ import annotations

import re
from itertools import dropwhile
from typing import NamedTuple

from dagpod.templating.fields import SHELLS
from dagpod.templating.quoting import refusal

PLAIN = re.compile(r"[A-Za-z0-9_@%+:./-]+")
NUMBER = re.compile(r" *-?[0-9]+ *")
_COMPARISONS = {"-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-v"}
_WRAPPERS = {"sudo", "doas", "exec", "env", "timeout", "nohup", "nice", "sshpass", "xargs"}
_TAKING_A_SCRIPT = {*SHELLS, "su", "runuser", "flock"}
"""After `-c`."""
_SSH_OPTION_WITH_A_VALUE = re.compile(r"-[46AaCfGgKkMNnqsTtVvXxYy]*[BbcDEeFIiJLlmOoPpQRSWw]")


class Word(NamedTuple):
    text: str
    values: list[str]
    """The supplied values in it."""

    @property
    def program(self) -> str:
        return self.text.rpartition("/")[2]


def check_code(values: list[str]) -> None:
    if not all(map(PLAIN.fullmatch, filter(None, values))):
        raise refusal("in text that a shell parses again", "pass it in `env` or as an argument, or ")


def check_command(words: list[Word]) -> None:
    """Refuses values in the arguments that a shell evaluates."""
    if not any(word.values for word in words):
        return
    for script in _scripts(words):
        check_code(script.values)
    words = _unwrapped(words)
    name, texts = words[0].program if words else "", [word.text for word in words]
    is_arithmetic = name == "let" or (name in ("declare", "local", "typeset") and "-i" in texts)
    for index, word in enumerate(words):
        if name in ("eval", "ssh") or (name == "trap" and index == 1):
            check_code(word.values)
        is_compared = name == "[[" and not _COMPARISONS.isdisjoint(texts[max(index - 1, 0) : index + 2])
        if (is_arithmetic or is_compared) and not all(map(NUMBER.fullmatch, word.values)):
            raise refusal("in shell arithmetic unless it is a whole number")


def runs_its_input(words: list[Word]) -> bool:
    """Whether a here-document is a script to this command, as it is to `sudo bash` or `ssh host`."""
    command = _unwrapped(words)
    if not command:
        return False
    if command[0].program == "ssh":
        remote = _after_ssh_options(_after_ssh_options(command[1:])[1:])
        return not remote or runs_its_input(remote)
    options = [word.text for word in command[1:]]
    return command[0].program in SHELLS and ("-s" in options or all(text[0] == "-" for text in options))


def _unwrapped(words: list[Word]) -> list[Word]:
    """From the program on: past assignments, and past a wrapper such as `sudo` if a shell or ssh follows."""
    words = list(dropwhile(lambda word: re.match(r"\w+=", word.text), words))
    if words and words[0].program in _WRAPPERS:
        return list(dropwhile(lambda word: word.program not in (*SHELLS, "ssh"), words))
    return words


def _scripts(words: list[Word]) -> list[Word]:
    """The first word that is no option after each `-c` of a shell, wherever in the command that is."""
    scripts, in_a_shell, comes_next = [], False, False
    for word in words:
        if comes_next and not (word.text.startswith("-") and not word.values):
            scripts.append(word)
            comes_next = False
        in_a_shell = in_a_shell or word.program in _TAKING_A_SCRIPT
        comes_next = comes_next or (in_a_shell and bool(re.fullmatch(r"-[a-z]*c[eux]*", word.text)))
    return scripts


def _after_ssh_options(words: list[Word]) -> list[Word]:
    while words and words[0].text.startswith("-"):
        words = words[2 if _SSH_OPTION_WITH_A_VALUE.fullmatch(words[0].text) else 1 :]
    return words
