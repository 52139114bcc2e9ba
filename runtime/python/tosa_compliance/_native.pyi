from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self, SupportsFloat, SupportsIndex, final

from typing_extensions import Buffer

__all__ = ["VERSION", "Checker", "Report", "Tensor", "run"]

VERSION: str

def run(arguments: Sequence[str]) -> int: ...

@final
class Tensor:
    """A tensor or a shape value, as far as it is known."""

    def __new__(
        cls,
        dtype: str,
        shape: Sequence[SupportsIndex | None] | None = None,
        values: SupportsFloat | Iterable[SupportsFloat | None] | None = None,
        *,
        constant: bool = False,
    ) -> Self: ...
    @staticmethod
    def shape_value(values: Sequence[SupportsIndex | None]) -> Tensor:
        """A constant shape value, such as the second input of reshape."""

    @property
    def dtype(self) -> str: ...
    @property
    def shape(self) -> list[int | None] | None: ...
    @property
    def values(self) -> list[int | float | None] | None: ...
    @property
    def constant(self) -> bool: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]: ...

@final
class Report:
    def verdict(self) -> Literal["pass", "fail", "unreadable"]: ...
    def fields(self) -> dict[str, Any]: ...
    def parts(self) -> list[Report]: ...
    def print(self, file: str, format: str) -> str: ...

@final
class Checker:
    def __new__(
        cls,
        target: str | None,
        spec: str | None,
        overlays: Sequence[str],
        strict: bool,
        allow_legacy_rows: bool,
        list_skipped: bool,
        max_ram: int | None,
    ) -> Self: ...
    @property
    def warnings(self) -> str: ...
    def target(self) -> str | None: ...
    def validate(self, model: str | Buffer, inputs: Sequence[str]) -> Report: ...
    def requires(self, model: str | Buffer, inputs: Sequence[str]) -> list[str] | Report: ...
    def infer(self, model: str | Buffer, inputs: Sequence[str]) -> bytes | Report: ...
    def fix(
        self,
        model: str | Buffer,
        inputs: Sequence[str],
        is_tosa: bool,
        narrow: bool,
        part: str | None,
    ) -> bytes | Report: ...
    def downgrade(self, model: str | Buffer) -> bytes | Report: ...
    def check_op(
        self,
        op: str,
        inputs: Sequence[Tensor],
        attributes: dict[str, object] | None,
        outputs: Sequence[Tensor] | None,
    ) -> tuple[
        Literal["pass", "fail", "undecided"],
        list[Tensor],
        list[dict[str, Any]],
        list[dict[str, Any]],
    ]: ...
    def query(self, op: str, types: Sequence[str]) -> tuple[dict[str, Any], str, str | None]: ...
    def signature(self, op: str) -> dict[str, Any]: ...
    def names(self) -> dict[str, list[str]]: ...
