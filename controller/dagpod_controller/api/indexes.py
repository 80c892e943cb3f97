"""A set of map indexes, as a field of a resource."""

from typing import Annotated

from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema

from dagpod.indexes import format_indexes, parse_indexes

Indexes = Annotated[
    int,
    BeforeValidator(parse_indexes),
    PlainSerializer(format_indexes, when_used="json"),
    WithJsonSchema({"type": "string"}),
]
