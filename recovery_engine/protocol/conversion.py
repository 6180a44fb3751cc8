"""Convert a value in an answer to the type of its field, or refuse it. Nothing may be lost."""

import dataclasses
from collections.abc import Collection, Iterable, Mapping
from datetime import date
from decimal import Decimal, InvalidOperation
from types import GenericAlias, UnionType
from typing import Annotated, Any, NotRequired, Required, Union, get_args, get_origin

from pydantic import BaseModel, PydanticUserError, RootModel, TypeAdapter, ValidationError
from typing_extensions import ReadOnly, TypedDict, get_type_hints, is_typeddict

from recovery_engine.protocol.errors import InvalidAnswer
from recovery_engine.protocol.state_keys import type_text


def converted(field: str, annotation: Any, value: Any) -> Any:
    """Return the value as that type, or raise InvalidAnswer. `field` is what a refusal calls it.

    If pydantic cannot handle the type, the value is returned as it is.
    """
    try:
        adapter = TypeAdapter(annotation := _for_pydantic(annotation))
    except Exception:
        return value
    try:
        made = adapter.validate_python(value)
    except PydanticUserError:  # The type refers to a name that is not defined.
        return value
    except ValidationError as error:
        first = error.errors()[0]
        path = ".".join(map(str, first["loc"]))
        why = f"{first['msg']} (at {path:.100})" if path else first["msg"]
    except Exception as error:
        why = f"Its validator raised {type(error).__name__}"
    else:
        if (why := _loss(value, made)) == "":
            return made
    raise InvalidAnswer(f"{field} takes {type_text(annotation)}. {why}.")


def has_type(annotation: Any, value: Any) -> bool:
    """Return whether the value needs no conversion to be of that type."""
    try:
        return (made := converted("", annotation, value)) is value or bool(made == value)
    except InvalidAnswer:
        return False
    except Exception:  # It holds something like an array, which does not say what it equals.
        return True


def field_type(record: Any, name: str) -> Any:
    """Return the type of a key of a TypedDict, a dataclass, a model or a `dict[str, ...]`."""
    origin, args = get_origin(record), get_args(record)
    if isinstance(origin, type) and issubclass(origin, Mapping) and len(args) == 2:
        return args[1]
    try:
        return get_type_hints(record, include_extras=True).get(name, Any)
    except (NameError, TypeError):
        return Any


def _for_pydantic(annotation: Any) -> Any:
    """Rewrite the parts of a type that pydantic refuses, or would validate only lazily."""
    origin, args = get_origin(annotation), get_args(annotation)
    if is_typeddict(annotation):  # Before Python 3.12 it takes only typing_extensions' kind.
        keys: dict[str, Any] = {}
        for key, hint in get_type_hints(annotation, include_extras=True).items():
            is_optional = key in annotation.__optional_keys__ or _says_not_required(hint)
            keys[key] = NotRequired[_for_pydantic(hint)] if is_optional else _for_pydantic(hint)
        return TypedDict(annotation.__name__, keys)  # type: ignore[operator]
    if origin in (Required, NotRequired, ReadOnly):
        return _for_pydantic(args[0])
    if origin is Annotated:
        return Annotated[(_for_pydantic(args[0]), *args[1:])]
    if origin in (Union, UnionType):
        return Union[tuple(map(_for_pydantic, args))]  # noqa: UP007
    if args and isinstance(origin, type) and issubclass(origin, Iterable):
        return GenericAlias(list if origin is Iterable else origin, tuple(map(_for_pydantic, args)))
    return annotation


def _says_not_required(hint: Any) -> bool:
    """`__optional_keys__` overlooks a NotRequired in an annotation that was a string."""
    return any(get_origin(part) in (NotRequired,) for part in (hint, *get_args(hint)[:1]))


def _loss(given: Any, made: Any) -> str:
    """Return what a conversion has lost, as a sentence, or "" if it has lost nothing."""
    if made is given:
        return ""
    if isinstance(made, RootModel):
        return _loss(given, made.root)
    if isinstance(given, Mapping):
        kept = _fields(made, given)
        if isinstance(made, Mapping) and len(kept) == len(given) and kept.keys() != given.keys():
            return _loss(list(given.items()), list(kept.items()))  # The keys were converted too.
        if dropped := given.keys() - kept.keys():
            return f"The key {min(map(repr, dropped)):.60} would be lost"
        return next(filter(None, (_loss(given[key], kept[key]) for key in given)), "")
    if isinstance(given, list | tuple) and isinstance(made, Collection):
        if len(made) < len(given):
            return "An item that is given twice would be lost"
        if isinstance(made, set | frozenset):
            return "True or false is no number" * (_truths(given) > _truths(made))
        return next(filter(None, map(_loss, given, made)), "")
    return _changed_meaning(given, made)


def _changed_meaning(given: Any, made: Any) -> str:
    if isinstance(given, bool):
        return "True or false is no number"
    try:
        number = Decimal(str(given))
    except InvalidOperation:
        return ""
    if isinstance(made, date):  # pydantic would read 20240131 as seconds since 1970.
        return "Write a date like 2024-01-31"
    is_rounded = type(made) is float and number != Decimal(str(made))
    return "It cannot hold this number exactly" if is_rounded else ""


def _truths(items: Iterable[Any]) -> int:
    return sum(isinstance(item, bool) for item in items)


def _fields(record: Any, given: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """Return a record's values under the keys of `given` that pydantic has read them from."""
    if isinstance(record, Mapping):
        return record
    if isinstance(record, BaseModel):
        values = dict(record.model_extra or {})
        for name, field in type(record).model_fields.items():
            aliases = getattr(field.validation_alias, "choices", [field.validation_alias])
            key = next((a for a in aliases if isinstance(a, str) and a in given), name)
            if name in record.model_fields_set:
                values[key] = getattr(record, name)
        return values
    if dataclasses.is_dataclass(record):
        return {f.name: getattr(record, f.name) for f in dataclasses.fields(record) if f.init}
    return record._asdict() if hasattr(record, "_asdict") else {}
