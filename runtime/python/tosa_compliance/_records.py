"""The objects of the command's JSON, as dictionaries whose fields are also attributes."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _field(name: str, record: type[Record] | None) -> property:
    def get(self: Record) -> object:
        value = self.get(name)
        if record is None or value is None:
            return value
        return [record(item) for item in value] if isinstance(value, list) else record(value)

    return property(get)


class Record(dict[str, "Any"]):
    """Each annotation of a subclass reads the key of that name, or None if it is left out."""

    def __init_subclass__(cls, **nested: type[Record]) -> None:
        for name in cls.__annotations__:
            setattr(cls, name, _field(name, nested.get(name)))


class Source(Record):
    """The line of the framework's code that an operation came from."""

    file: str
    line: int


class Missing(Record):
    """The least that a target must gain."""

    version: str | None
    profiles: list[str]
    extensions: list[str]


class Finding(Record, source=Source, missing=Missing):
    """A fault, a warning or a skipped check, with the fields of `--format json`."""

    kind: str
    rule: str
    op: str | None
    message: str
    help: str | None
    missing: Missing | None
    line: int | None
    column: int | None
    layer: str | None
    source: Source | None
    block: str | None
    operator_index: int | None
    tensor: str | None

    def __str__(self) -> str:
        return self.message


class Memory(Record):
    """The bytes that a compiled delegate needs. `constants` is None if a .ptd file has them."""

    scratch: int
    constants: int | None
    persistent: int | None


class Ram(Record):
    """The bytes that a method of a compiled program needs while it runs, and their parts."""

    total: int
    scratch: int
    persistent: int
    planned: int


class CpuOperation(Record):
    """A call of a kernel on the CPU, and what the device's rules say against it."""

    kernel: str
    inputs: list[str]
    outputs: list[str]
    reason: str | None


class Placement(Record, cpu=CpuOperation, ram=Ram):
    """What a method of a .pte gives to delegates, and what it leaves on the CPU."""

    method: str
    delegates: int
    cpu: list[CpuOperation]
    unlisted: int | None
    conversions: int
    ram: Ram | None


class Row(Record):
    """A type for each type variable. All the profiles and extensions of one list enable it."""

    types: dict[str, str]
    since: str
    any_of: list[list[str]]


class Rule(Record):
    """A condition, in the specification's rule language. A device's has a summary and a severity."""

    id: str
    severity: str | None
    require: str
    summary: str | None
    help: str | None


class Device(Record, rules=Rule):
    """What a device demands of an operator, beyond TOSA."""

    name: str
    rules: list[Rule]


class Query(Record, rows=Row, device=Device):
    """The rows of an operator that match. It prints as `tosa-check query` does."""

    op: str
    summary: str
    since: str
    rows: list[Row]
    device: Device | None
    why_empty: str | None

    def __init__(self, fields: dict[str, Any], text: str, why_empty: str | None) -> None:
        super().__init__(fields, why_empty=why_empty)
        self._text = text + (f"\n{why_empty}" if why_empty else "")

    def __bool__(self) -> bool:
        return bool(self["rows"])

    def __str__(self) -> str:
        return self._text.removesuffix("\n")


class Argument(Record):
    """An input or an output. Its `type` is a type variable, an element type, or None for any."""

    name: str
    type: str | None
    min_rank: int
    max_rank: int | None
    is_list: bool
    is_optional: bool
    must_be_constant: bool


class Attribute(Record):
    """An attribute: what it takes in words, and for an enum its choices."""

    name: str
    takes: str
    choices: list[str]
    is_required: bool


class Signature(Record, inputs=Argument, attributes=Attribute, outputs=Argument, rules=Rule):
    """What an operator takes and gives, in order, and its own rules."""

    op: str
    inputs: list[Argument]
    attributes: list[Attribute]
    outputs: list[Argument]
    rules: list[Rule]
