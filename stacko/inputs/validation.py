"""Checking typed settings against a pydantic model, with messages that say what to write."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, FailFast, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from stacko.errors import InputError
from stacko.inputs.spelling import british, nearest, quoted, suggest

Model = TypeVar("Model", bound=BaseModel)
Item = TypeVar("Item")
# For every list that a file fills. pydantic would otherwise keep a complaint about each bad item,
# and a few megabytes of them take gigabytes.
ListOf = Annotated[list[Item], FailFast()]
TupleOf = Annotated[tuple[Item, ...], FailFast()]

_MOST_PROBLEMS = 5
_RANGE_ERRORS = {"greater_than", "greater_than_equal", "less_than", "less_than_equal"}
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
_KINDS = {
    "bool": "true or false",
    "dict": "a table",
    "finite": "a finite number",
    "float": "a number",
    "int": "a whole number",
    "list": "a list",
    "model": "a table",
    "string": "text in quotes",
    "tuple": "a list",
}


def validate(model: type[Model], data: Mapping[str, Any], where: str = "") -> Model:
    """Build `model` from `data`, or raise an InputError that starts with `where`."""
    prefix = f"{where}: " if where else ""
    try:
        return model.model_validate(_tidied(model, data, ""))
    except InputError as error:
        raise InputError(f"{prefix}{error}") from None
    except ValidationError as error:
        problems = [_explain(model, details) for details in error.errors()[:_MOST_PROBLEMS]]
        raise InputError("\n".join(prefix + problem for problem in problems)) from None


def dotted_keys(model: type[BaseModel]) -> Iterator[str]:
    """Every key that `--set` can name in `model`, such as `blocks.friction`."""
    for name, field in model.model_fields.items():
        if table := _table_of(field):
            yield from (f"{name}.{key}" for key in dotted_keys(table))
        else:
            yield name


def check_version(version: object, newest: int, what: str, where: str) -> None:
    """Refuse a stored format that this program does not know."""
    if not isinstance(version, int) or isinstance(version, bool) or version < 1:
        raise InputError(f"{where}: version must be a whole number from 1, not {quoted(version)}")
    if version > newest:
        raise InputError(
            f"{where}: this {what} has version {version}, and this stacko reads up to "
            f"version {newest}; upgrade stacko to open it"
        )


def plain(value: Any) -> Any:
    """Python's own number, text or list, in place of numpy's."""
    return value.tolist() if hasattr(value, "tolist") else value


def _table_of(field: FieldInfo) -> type[BaseModel] | None:
    kind = field.annotation
    if isinstance(kind, type) and get_origin(kind) is None and issubclass(kind, BaseModel):
        return kind
    return None


def _tidied(model: type[BaseModel], data: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    """Accept `color` and any case in a choice. Refuse `true` as a number, which pydantic allows."""
    tidy: dict[str, Any] = {}
    for typed, value in data.items():
        key = british(str(typed)) if british(str(typed)) in model.model_fields else str(typed)
        if key in tidy:
            raise InputError(f"{prefix}{key} is given twice, in two spellings")
        field = model.model_fields.get(key)
        tidy[key] = _tidied_value(field, plain(value), prefix + key) if field else value
    return tidy


def _tidied_value(field: FieldInfo, value: Any, key: str) -> Any:
    if (table := _table_of(field)) and isinstance(value, Mapping):
        return _tidied(table, value, f"{key}.")
    if get_origin(field.annotation) is Literal and isinstance(value, str):
        choice = british(value.strip().lower())
        return choice if choice in get_args(field.annotation) else value
    kinds = (field.annotation, *get_args(field.annotation))
    if isinstance(value, bool) and bool not in kinds and (int in kinds or float in kinds):
        raise InputError(f"{key} must be a number, not {quoted(value)}")
    return value


def _explain(model: type[BaseModel], details: ErrorDetails) -> str:
    kind, location, value = details["type"], details["loc"], details["input"]
    key = "".join(f" item {at + 1}" if isinstance(at, int) else f".{at}" for at in location)[1:]
    field = _field_at(model, location)
    if kind == "extra_forbidden":
        return _explain_unknown(model, location, value)
    if kind == "missing":
        return f"{key} is missing"
    if kind == "value_error":
        return f"{key}: " * bool(key) + str(details["ctx"]["error"])
    if kind in _RANGE_ERRORS and field and (allowed := _allowed_range(field)):
        return f"{key} must be {allowed}, not {quoted(value)}"
    if kind == "literal_error" and field and get_origin(field.annotation) is Literal:
        choices = map(str, get_args(field.annotation))
        return f"{key} cannot be {quoted(value)}; {suggest(str(value), choices)}"
    if wanted := _KINDS.get(kind.partition("_")[0]):
        return f"{key} must be {wanted}, not {quoted(value)}"
    return f"{key}: {details['msg'].lower()}, not {quoted(value)}"


def _field_at(model: type[BaseModel], location: tuple[int | str, ...]) -> FieldInfo | None:
    field = model.model_fields.get(str(location[0])) if location else None
    if field is None or len(location) == 1:
        return field
    table = _table_of(field)
    return _field_at(table, location[1:]) if table else None


def _explain_unknown(model: type[BaseModel], location: tuple[int | str, ...], value: Any) -> str:
    *path, name = map(str, location)
    parent = _field_at(model, location[:-1])
    table = (_table_of(parent) if parent else None) or model
    prefix = "".join(f"{part}." for part in path)
    message = f"unknown key {quoted(prefix + name)}"
    # The key may be spelled well, and stand in the wrong table.
    names = [name, *value] if isinstance(value, Mapping) else [name]
    elsewhere = [key for key in dotted_keys(model) if key.rpartition(".")[2] in names]
    guess = nearest(name, table.model_fields)
    if elsewhere and (len(names) == 1 or not guess):
        return f"{message}; did you mean {elsewhere[0]}?"
    if guess:
        return f"{message}; did you mean {prefix}{guess}?"
    return f"{message}; choose from {', '.join(prefix + key for key in table.model_fields)}"


def _allowed_range(field: FieldInfo) -> str:
    bounds = {
        name: f"{limit:g}" if isinstance(limit, float) else str(limit)
        for name in _BOUNDS
        for rule in field.metadata
        if (limit := getattr(rule, name, None)) is not None
    }
    if bounds.keys() == {"ge", "le"}:
        return f"from {bounds['ge']} to {bounds['le']}"
    return " and ".join(f"{_BOUNDS[name]} {limit}" for name, limit in bounds.items())
