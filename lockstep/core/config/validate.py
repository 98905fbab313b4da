"""Parsed TOML to `Rules`, with errors that name the file and the key."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn, TypeVar

import msgspec

from lockstep.core.config.model import FORMAT_VERSION, Rules
from lockstep.core.errors import LockstepError, did_you_mean

Key = tuple[str, ...]
FileOf = Callable[[Key], str]
Model = TypeVar("Model")

_TOML_WORDS = {
    "object": "a table",
    "array": "a list",
    "str": "a string",
    "int": "an integer",
    "float": "a number",
    "bool": "true or false",
}


def refuse_other_version(raw: dict[str, Any], name: str, known: int = FORMAT_VERSION) -> None:
    """Comes first: the keys of a newer format would only look like mistakes."""
    version = raw.get("version", known)
    if type(version) is not int or version < 1:
        raise LockstepError(f"{name}: version: expected the number {known}")
    if version > known:
        raise LockstepError(f"{name}: version: format {version} needs a newer lockstep")


def convert(raw: dict[str, Any], model: type[Model], file_of: FileOf) -> Model:
    try:
        return msgspec.convert(raw, model)
    except msgspec.ValidationError as error:
        from msgspec import inspect

        key, message = next(_mistakes(raw, inspect.type_info(model), ()), ((), str(error)))
        _fail(file_of, key, message)


def validate(raw: dict[str, Any], file_of: FileOf) -> Rules:
    rules = convert(raw, Rules, file_of)
    for name, feature in rules.feature.items():
        if feature.advertised and (table := feature.advertised.table) not in rules.table:
            key = ("feature", name, "advertised", "table")
            _fail(file_of, key, f"there is no table `{table}`{did_you_mean(table, rules.table)}")
    return rules


def _fail(file_of: FileOf, key: Key, message: str) -> NoReturn:
    raise LockstepError(": ".join(filter(None, (file_of(key), ".".join(key), message))))


def _mistakes(value: Any, expected: Any, key: Key) -> Iterator[tuple[Key, str]]:
    """Innermost first. msgspec's own messages leave out the names of tables."""
    from msgspec import inspect

    if isinstance(expected, inspect.Metadata):
        yield from _mistakes(value, expected.type, key)
    elif isinstance(expected, inspect.UnionType) and isinstance(value, dict | list):
        for option in expected.types:
            yield from _mistakes(value, option, key)
    elif isinstance(expected, inspect.LiteralType) and isinstance(value, str):
        if value not in expected.values:
            yield key, _unknown("value", value, map(str, expected.values))
    elif isinstance(expected, inspect.VarTupleType) and isinstance(value, list):
        for item in value:
            yield from _mistakes(item, expected.item_type, key)
    elif isinstance(expected, inspect.DictType) and isinstance(value, dict):
        for name, item in value.items():
            yield from _mistakes(name, expected.key_type, key)
            yield from _named_table_mistakes(item, expected.value_type, (*key, name))
    elif isinstance(expected, inspect.StructType) and isinstance(value, dict):
        yield from _table_mistakes(value, expected, key)


def _named_table_mistakes(value: Any, expected: Any, key: Key) -> Iterator[tuple[Key, str]]:
    if hasattr(expected, "fields") and not isinstance(value, dict):
        yield key, f"expected a table, such as [{key[0]}.NAME]"
    yield from _mistakes(value, expected, key)


def _table_mistakes(table: dict[str, Any], expected: Any, key: Key) -> Iterator[tuple[Key, str]]:
    fields = {field.encode_name: field.type for field in expected.fields}
    for name, item in table.items():
        if name not in fields:
            yield (*key, name), _unknown("key", name, fields)
        else:
            yield from _mistakes(item, fields[name], (*key, name))
    try:
        msgspec.convert(table, expected.cls)
    except msgspec.ValidationError as error:
        message, _, inner = str(error).partition(" - at `$")
        message = message.replace("Object missing required field", "missing the key")
        if message.startswith("Expected `"):
            message = re.sub("`(.*?)`", _in_toml_words, message)
        yield (*key, *re.findall(r"\.([\w-]+)", inner)), message[0].lower() + message[1:]


def _in_toml_words(types: re.Match[str]) -> str:
    names = [name for name in types[1].split(" | ") if name != "null"]
    return " or ".join(_TOML_WORDS.get(name, name) for name in names)


def _unknown(what: str, word: str, known: Iterable[str]) -> str:
    options = list(known)
    hint = did_you_mean(word, options) or f"; expected one of {', '.join(options)}"
    return f"unknown {what} `{word}`{hint}"
