"""Between proto messages and plain values. An enum's value is its name in lower case."""

from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar, cast

from google.protobuf.descriptor import Descriptor, FieldDescriptor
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


def _is_map(field: FieldDescriptor) -> bool:
    return field.message_type is not None and field.message_type.GetOptions().map_entry


def _plain(message: Any) -> dict[str, Any]:
    """A field that is unset or unspecified is left out, so that it takes its default."""
    fields: dict[str, Any] = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.enum_type:
            if value not in field.enum_type.values_by_number:
                raise InvalidArgument(
                    f"{field.name} is {value}, which is not a {field.enum_type.name}"
                )
            if value:
                fields[field.name] = (
                    field.enum_type.values_by_number[value].name.partition("_")[2].lower()
                )
        elif _is_map(field):
            fields[field.name] = dict(sorted(value.items()))
        elif field.is_repeated:
            fields[field.name] = (
                [_plain(item) for item in value] if field.message_type else list(value)
            )
        elif field.message_type:
            fields[field.name] = (
                MessageToDict(value) if field.message_type.full_name == _STRUCT else _plain(value)
            )
        elif not field.has_presence or message.HasField(field.name):
            fields[field.name] = value
    return fields


def _fields(value: object, descriptor: Descriptor) -> dict[str, Any]:
    fields = {}
    for field in descriptor.fields:
        item = getattr(value, field.name)
        nested = field.message_type
        if field.enum_type and item is not None:
            item = f"{field.enum_type.name}_{item}".upper()
        elif nested and not _is_map(field) and nested.full_name != _STRUCT:
            item = (
                [_fields(one, nested) for one in item]
                if field.is_repeated
                else _fields(item, nested)
            )
        fields[field.name] = item
    return fields
