"""Between proto messages and plain values. An enum's value is its name in lower case.

protobuf's `json_format` is about five times slower, and every request is converted several times.
"""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any, Literal, NamedTuple, TypeVar, cast

from google.protobuf.descriptor import Descriptor
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message
from pydantic import TypeAdapter, ValidationError

from fairverse.errors import InvalidArgument

Value = TypeVar("Value")

_STRUCT = "google.protobuf.Struct"


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def validated(kind: type[Value], fields: Mapping[str, object]) -> Value:
    try:
        value: Value = adapter(cast(Any, kind)).validate_python(fields)
    except ValidationError as error:
        raise invalid(error.errors()[0]) from error
    return value


def invalid(problem: Mapping[str, Any]) -> InvalidArgument:
    """One of Pydantic's findings as a sentence that names the field."""
    path = "".join(
        f"[{part}]" if isinstance(part, int) else f".{part[:40]}" for part in problem["loc"]
    )
    field = path.removeprefix(".body").removeprefix(".")
    if problem["type"] == "json_invalid" or not field:
        return InvalidArgument("the body must be a JSON object, sent as application/json")
    if problem["type"] == "enum":
        given = repr(problem["input"])[:40]
        return InvalidArgument(f"{field} {given} is unknown; choose {problem['ctx']['expected']}")
    plain = {
        "missing": "is missing",
        "unexpected_keyword_argument": "is not a field of this request",
        "tuple_type": "should be a list",
    }
    return InvalidArgument(
        f"{field} {plain.get(problem['type'], problem['msg'].removeprefix('Input '))}"
    )


def from_proto(message: Message, kind: type[Value]) -> Value:
    return validated(kind, _plain(message))


def to_proto(value: object, message_class: Any) -> Any:
    return message_class(**_fields(value, message_class.DESCRIPTOR))


class _Field(NamedTuple):
    """What converting needs to know of a field. Asking its descriptor each time is slow."""

    name: str
    kind: Literal["enum", "map", "struct", "message", "oneof", "optional", "plain"]
    repeated: bool
    nested: Any
    """A message's descriptor, or an enum's words by their numbers."""
    enum: str = ""


@cache
def _plan(descriptor: Descriptor) -> list[_Field]:
    plan = []
    for field in descriptor.fields:
        known = partial(_Field, field.name, repeated=field.is_repeated, nested=field.message_type)
        if enum := field.enum_type:
            words = {value.number: value.name.partition("_")[2].lower() for value in enum.values}
            plan.append(known("enum", nested=words, enum=enum.name))
        elif nested := field.message_type:
            if nested.GetOptions().map_entry:
                plan.append(known("map"))
            elif nested.full_name == _STRUCT:
                plan.append(known("struct"))
            else:
                plan.append(known("oneof" if field.containing_oneof else "message"))
        else:
            plan.append(known("optional" if field.has_presence else "plain"))
    return plan


def _plain(message: Any) -> dict[str, Any]:
    """A field that is unset or unspecified is left out, so that it takes its default."""
    fields: dict[str, Any] = {}
    for name, kind, repeated, nested, enum in _plan(message.DESCRIPTOR):
        value = getattr(message, name)
        if kind == "plain" or (kind == "optional" and message.HasField(name)):
            fields[name] = list(value) if repeated else value
        elif kind == "enum" and value:
            if value not in nested:
                raise InvalidArgument(f"{name} is {value}, which is not a {enum}")
            fields[name] = nested[value]
        elif kind == "map":
            fields[name] = {key: value[key] for key in sorted(value)}
        elif kind == "message" or (kind == "oneof" and message.HasField(name)):
            fields[name] = list(map(_plain, value)) if repeated else _plain(value)
        elif kind == "struct":
            fields[name] = MessageToDict(value)
    return fields


def _fields(value: object, descriptor: Descriptor) -> dict[str, Any]:
    fields = {}
    for name, kind, repeated, nested, enum in _plan(descriptor):
        item = getattr(value, name)
        if kind == "enum" and item is not None:
            item = f"{enum}_{item}".upper()
        elif kind in ("message", "oneof") and item is not None:
            item = [_fields(one, nested) for one in item] if repeated else _fields(item, nested)
        fields[name] = item
    return fields
