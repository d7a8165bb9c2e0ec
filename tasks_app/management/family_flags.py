"""The flags of `infer` that come from the families of methods, in a section for each kind."""

from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from inference.families import FAMILIES
from inference.family import Family, Parameter

PREFIX = "set_"
_PLACEHOLDERS = {int: "N", float: "X"}


def add_family_arguments(parser: ArgumentParser) -> None:
    """A flag that several kinds take is listed under the first, and named under the others."""
    added: set[str] = set()
    # Of one name, the last wording is used: it is written to cover the kinds before it.
    described = {name: each for family in FAMILIES.values() for name, each in _list_parameters(family).items()}
    for family in FAMILIES.values():
        parameters = _list_parameters(family)
        shared = [_write_flag(name) for name in parameters if name in added]
        group = parser.add_argument_group(f"--kind {family.name}", _describe_family(family, shared))
        if family.reads_texts and "items" not in added:
            group.add_argument("--items", metavar="FILE", help="A table with each item's id and text.")
            added.add("items")
        for name in (name for name in parameters if name not in added):
            text = _describe_parameter(family, described[name]).replace("%", "%%")
            group.add_argument(_write_flag(name), dest=PREFIX + name, help=text, **_choose_form(described[name]))
        added |= parameters.keys()


def read_parameters(options: dict[str, Any]) -> dict[str, Any]:
    """The values that were given, by the parameters' names."""
    given = {name: value for name, value in options.items() if name.startswith(PREFIX) and value is not None}
    return {name.removeprefix(PREFIX): value for name, value in given.items()}


def _list_parameters(family: Family) -> dict[str, Parameter]:
    every = (*family.options, *(each for method in family.methods for each in method.parameters))
    return {each.name: each for each in every if each.name != "questions"}  # A form's questions come from its file.


def _write_flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _describe_family(family: Family, shared_flags: list[str]) -> str:
    columns = [column.name if column.required else f"[{column.name}]" for column in family.answer_columns]
    lines = {"Columns": columns, "Methods": [method.name for method in family.methods], "As above": shared_flags}
    return "\n".join(f"{title}: {', '.join(names)}" for title, names in lines.items() if names)


def _describe_parameter(family: Family, parameter: Parameter) -> str:
    methods = [method.name for method in family.methods if parameter.name in (each.name for each in method.parameters)]
    return f"{parameter.help} For {', '.join(methods)}." if 0 < len(methods) < len(family.methods) else parameter.help


def _choose_form(parameter: Parameter) -> dict[str, Any]:
    if parameter.type is bool:
        return {"action": BooleanOptionalAction}
    if parameter.type is list:
        return {"nargs": "+", "metavar": "VALUE"}
    listed = f"{{{','.join(parameter.choices)}}}" if parameter.choices else "VALUE"
    return {
        "type": parameter.type,
        "nargs": parameter.count if parameter.count > 1 else None,
        "metavar": _PLACEHOLDERS.get(parameter.type, listed),
    }
