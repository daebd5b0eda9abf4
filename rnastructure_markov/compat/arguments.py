"""RNAstructure's command lines: flags in any case, with one dash or two, anywhere in the line."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

from rnastructure_markov.core.errors import InputError

Converter = Callable[[str], Any]  # raises ValueError, which says what it takes


class Arguments(SimpleNamespace):
    """A parsed command line. A flag's attribute is its last name, in lower case with _ for -."""

    program: str
    installed_model: str

    def say(self, message: str) -> None:
        """Print a progress message, unless standard output is taken or silence was asked for."""
        if not (self.quiet or getattr(self, "output", None) == "-"):
            print(message)


class Flag(NamedTuple):
    names: str  # separated by spaces
    help: str
    convert: Converter | None = None  # None for a flag that takes no value
    default: Any = None

    @property
    def attribute(self) -> str:
        return _key(self.names.split()[-1]).replace("-", "_")


def _key(name: str) -> str:
    return name.lstrip("-").lower()


def input_file(text: str) -> str:
    """The converter of a flag that names a file to read. Such a flag can't be repeated."""
    return text


def number(lowest: float = -math.inf, highest: float = math.inf, whole: bool = False) -> Converter:
    """Return a converter for finite numbers within bounds."""

    def convert(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if math.isfinite(value) and lowest <= value <= highest and not (whole and value % 1):
            return int(value) if whole else value
        bounds = f" from {lowest:g} " + (f"to {highest:g}" if math.isfinite(highest) else "up")
        kind = "a whole number" if whole else "a number"
        raise ValueError(kind + bounds * math.isfinite(lowest))

    return convert


def count(lowest: int, highest: float = math.inf) -> Converter:
    return number(lowest, highest, whole=True)


def choice(*options: str) -> Converter:
    def convert(text: str) -> str:
        if text.lower() not in options:
            raise ValueError(" or ".join(options))
        return text.lower()

    return convert


_COMMON = (
    Flag("-q --quiet", "Print no progress messages. An output of - implies this."),
    Flag("-h --help", "Show this message."),
    Flag("-v --version", "Say what this program is."),
)
_DNA = {"-d --DNA": "there are RNA parameters only"}
_NEGATIVE_NUMBER = re.compile(r"-\d+")


class Program(NamedTuple):
    summary: str
    # Each required argument's attribute, and its name in messages.
    positionals: Mapping[str, str]
    flags: Sequence[Flag]
    action: Callable[[Arguments], None]
    # RNAstructure's flags that this program lacks, each with the reason or the alternative.
    unsupported: Mapping[str, str] = {}

    def parse(self, name: str, words: Sequence[str]) -> Arguments:
        flags = {_key(n): flag for flag in (*_COMMON, *self.flags) for n in flag.names.split()}
        values = {flag.attribute: flag.default for flag in flags.values()}
        positionals = []
        remaining = iter(words)
        for word in remaining:
            if not word.startswith("-") or word == "-" or _NEGATIVE_NUMBER.fullmatch(word):
                positionals.append(word)
            elif not (flag := flags.get(_key(word))):
                raise self._refusal(name, word)
            elif flag.convert is None:
                values[flag.attribute] = True
            elif (text := next(remaining, None)) is None:
                raise InputError(f"{word} needs a value")
            elif flag.convert is input_file and values[flag.attribute] is not None:
                probing = flag.attribute in ("shape", "dms")
                advice = "; `rnamarkov fold` averages files with --replicate" * probing
                raise InputError(f"{word} was given twice, and takes one file{advice}")
            else:
                try:
                    values[flag.attribute] = flag.convert(text)
                except ValueError as error:
                    raise InputError(f"{word} {text!r}: expected {error}") from None
        if len(positionals) != len(self.positionals) and not (values["help"] or values["version"]):
            raise InputError(
                f"incorrect number of required parameters ({len(positionals)} given). "
                + self._synopsis(name)
            )
        values |= dict(zip(self.positionals, positionals, strict=False))
        return Arguments(program=name, **values)

    def _refusal(self, name: str, word: str) -> InputError:
        for names, reason in {**_DNA, **self.unsupported}.items():
            if _key(word) in map(_key, names.split()):
                known_as = names.split()[-1]
                shown = known_as if _key(word) == _key(known_as) else f"{word} ({known_as})"
                return InputError(f"{shown} isn't supported: {reason}")
        return InputError(f"{name} has no flag {word}; see {name} --help")

    def _synopsis(self, name: str) -> str:
        return f"USAGE: {name} {' '.join(f'<{n}>' for n in self.positionals.values())} [options]"

    def usage(self, name: str) -> str:
        lines = [self._synopsis(name), self.summary]
        lines += ["Flags may be in any case. A file named - is standard input or output.", ""]
        for flag in (*self.flags, *_COMMON):
            default = "" if flag.default is None else f" [default: {flag.default}]"
            lines += [flag.names + " VALUE" * bool(flag.convert), f"    {flag.help}{default}"]
        return "\n".join(lines)
