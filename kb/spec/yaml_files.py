"""Reading the YAML that users write, within limits on how deep it is and on what its aliases repeat."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from msgspec import inspect

from ..errors import InputError, reading

MAX_DEPTH = 50
MAX_REPEATED = 1_000_000  # characters that aliases may stand for, in all
_NULLS = ("", "~", "null", "Null", "NULL")


class Null(str):
    """A bare `null` or `~`. It keeps its spelling, since it may be the name of a column."""


class TextLoader(yaml.CBaseLoader):
    """Leaves every scalar as text, so that a column named `no` or `007` keeps its name."""

    def construct_scalar(self, node: Any) -> str:
        is_null = not node.value or (not node.style and node.value in _NULLS)
        return Null(node.value) if is_null else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        mapping, seen = super().construct_mapping(node, deep), set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is set twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return mapping


def read_yaml(path: Path, loader: Any = yaml.CSafeLoader) -> Any:
    """The document in a file. Raises InputError."""
    with reading(path):
        text = path.read_text("utf-8-sig")
    return parse_yaml(text, path, loader)


def parse_yaml(text: str, source: object, loader: Any = yaml.CSafeLoader) -> Any:
    try:
        _check_limits(text)
        return yaml.load(text, loader)
    # PyYAML lets Python's own errors through for a scalar that is not of its type, such as 2027-13-45.
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{source}, line {mark.line + 1}" if mark else source
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        if mark and problem.startswith("found character"):  # libyaml does not say which, and a tab is unseen
            problem += f" ({text[mark.index : mark.index + 1]!r})"
        raise InputError(f"{where}: {problem[:200]}; mend the YAML there") from None


def without_nulls(document: Any, kind: type) -> Any:
    """A document that is to become a `kind`, less the optional settings that are null."""
    return _without_nulls(document, inspect.type_info(kind))


def _without_nulls(value: Any, kind: inspect.Type | None) -> Any:
    match kind, value:
        case inspect.UnionType(types=types), dict():
            return _without_nulls(value, next((t for t in types if isinstance(t, inspect.StructType)), None))
        case inspect.StructType(), None | Null():
            return {}
        case inspect.StructType(fields=fields), dict():
            kinds = {field.encode_name: field.type for field in fields}
            optional = {field.encode_name for field in fields if not field.required}
            return {
                name: _without_nulls(one, kinds.get(name))
                for name, one in value.items()
                if not (name in optional and _is_null(one))
            }
        case inspect.DictType(value_type=inner), dict():
            return {
                str(name): _without_nulls(one, inner)
                for name, one in value.items()
                if isinstance(inner, inspect.StructType) or not _is_null(one)
            }
        case inspect.VarTupleType(item_type=inner), list():
            return [_without_nulls(one, inner) for one in value]
    return str(value) if isinstance(value, Null) else value


def _is_null(value: Any) -> bool:
    return value is None or isinstance(value, Null)


@dataclass(slots=True)
class _Extent:
    """Of a node, with its aliases written out."""

    anchor: str | None = None
    size: int = 1
    depth: int = 0


def _check_limits(text: str) -> None:
    """Goes by the parser's events, since building a document recurses."""
    unclosed, anchored, repeated = [_Extent()], dict[str | None, _Extent](), 0
    for event in yaml.parse(text, yaml.CBaseLoader):
        node = None
        if isinstance(event, yaml.CollectionStartEvent):
            unclosed.append(_Extent(event.anchor, depth=1))
        elif isinstance(event, yaml.CollectionEndEvent):
            node = unclosed.pop()
        elif isinstance(event, yaml.ScalarEvent):
            node = _Extent(event.anchor, 1 + len(event.value))
        elif isinstance(event, yaml.AliasEvent):
            if not (node := anchored.get(event.anchor)):
                raise _fault(f"*{event.anchor} refers to nothing that is complete before it", event)
            if (repeated := repeated + node.size) > MAX_REPEATED:
                raise _fault(f"aliases repeat more than {MAX_REPEATED:,} characters", event)
        if node:
            anchored[node.anchor], parent = node, unclosed[-1]
            parent.size, parent.depth = parent.size + node.size, max(parent.depth, node.depth + 1)
        if len(unclosed) + unclosed[-1].depth - 2 > MAX_DEPTH:
            raise _fault(f"it is nested more than {MAX_DEPTH} deep", event)


def _fault(problem: str, event: Any) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
