"""A request's parameters, from its query and its body. Text that isn't UTF-8 is refused."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl

from robertnlp_allennlp.errors import UserError

_MAX_FIELDS = 32
_URLENCODED, _MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"


def read_parameters(query: bytes, body: bytes, content_type: str) -> dict[str, str]:
    kind = content_type.partition(";")[0].strip().lower() or _URLENCODED
    if body and kind not in (_URLENCODED, _MULTIPART):
        raise UserError(f"a body of {kind!r} is not supported; send {_URLENCODED} or {_MULTIPART}")
    try:
        fields = _urlencoded(query)
        fields += _multipart(body, content_type) if kind == _MULTIPART else _urlencoded(body)
    except UnicodeError:
        raise UserError("the request is not UTF-8 text") from None
    except ValueError as error:
        raise UserError(f"the form is malformed: {error}") from None
    return _each_once(fields)


def _each_once(fields: Iterable[tuple[str, str]]) -> dict[str, str]:
    parameters: dict[str, str] = {}
    for name, value in fields:
        if name in parameters:
            raise UserError(f"the parameter {name[:80]!r} is given twice")
        parameters[name] = value
    return parameters


def _urlencoded(data: bytes) -> list[tuple[str, str]]:
    text = data.decode()
    return parse_qsl(text, keep_blank_values=True, errors="strict", max_num_fields=_MAX_FIELDS)


def _multipart(body: bytes, content_type: str) -> list[tuple[str, str]]:
    """Plain fields and uploaded files alike. Nothing is written to disk."""
    from python_multipart import create_form_parser

    fields: list[tuple[str, str]] = []

    def add(name: bytes | None, value: bytes | None) -> None:
        if len(fields) == _MAX_FIELDS:
            raise ValueError("it has too many fields")
        fields.append(((name or b"").decode(), (value or b"").decode()))

    def add_file(file: Any) -> None:
        add(file.field_name, file.file_object.getvalue())

    reader = create_form_parser(
        {"Content-Type": content_type.encode("latin-1")},
        on_field=lambda field: add(field.field_name, field.value),
        on_file=add_file,
        config={"MAX_MEMORY_FILE_SIZE": len(body)},
    )
    reader.write(body)
    reader.finalize()
    return fields
