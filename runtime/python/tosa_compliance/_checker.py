"""The package's entry point."""

from __future__ import annotations

import os

from . import _native
from ._records import Query, Signature
from ._results import ComplianceError, Model, OpResult, Report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any, Literal, TypeAlias, TypeVar

    from typing_extensions import Buffer

    Path: TypeAlias = str | os.PathLike[str]
    File: TypeAlias = Path | Buffer
    Inputs: TypeAlias = Mapping[Any, int | str | Sequence[int | None]]
    T = TypeVar("T")


class Checker:
    """Checks and rewrites models. Make it once and use it for any number, on any thread.

    A model is a path, or the file's content in `bytes` or any other buffer. A buffer is not
    copied, and must not change during the call. Other threads run meanwhile.

    `inputs` gives the shapes of a model's inputs, by name or position: `{"image": [1, 8, 8, 3]}`,
    `{0: [1, None]}`. `{"batch": 1}` sets every leading `?`.

    Args:
        target: As `--target` takes it: "1.0,pro_int,8k", "TOSA-1.0+INT", or a device such as
            "ethos-u55". With none, a model's own is used, or else everything.
        overlay: A directory of TOML to lay over the specification, or several in order.
        spec: A directory of TOML in place of the specification that is built in.
        strict: Fail a model that has a warning, an operation that is not TOSA, or an operator
            on the CPU.
        allow_legacy_rows: Accept in models the rows that LLVM shipped and TOSA lacks.
        list_skipped: Fill `Report.skipped_checks`.
        max_ram: Fail a program that Vela has compiled if it needs more bytes of RAM. Any other
            model is then unreadable.

    Raises:
        ValueError: The target is unknown, or the TOML has a mistake.
        OSError: A directory cannot be opened.
    """

    def __init__(
        self,
        target: str | None = None,
        overlay: Path | Iterable[Path] | None = None,
        *,
        spec: Path | None = None,
        strict: bool = False,
        allow_legacy_rows: bool = False,
        list_skipped: bool = False,
        max_ram: int | None = None,
    ) -> None:
        overlays = [overlay] if isinstance(overlay, str | bytes | os.PathLike) else overlay
        self._arguments = (
            target,
            None if spec is None else os.fsdecode(spec),
            [] if overlays is None else [os.fsdecode(directory) for directory in overlays],
            strict,
            allow_legacy_rows,
            list_skipped,
            max_ram,
        )
        self._native = _native.Checker(*self._arguments)
        if self._native.warnings:
            import warnings

            warnings.warn(self._native.warnings.rstrip(), stacklevel=2)

    def validate(
        self, model: File, inputs: Inputs | None = None, *, name: str | None = None
    ) -> Report:
        """Report every fault that keeps a model from fitting the target.

        The content tells the format. If that cannot be read, the verdict is "unreadable"; a file
        that cannot be opened raises `OSError`. `name` is what the report calls the model.
        """
        source, file = _source(model)
        return Report(self._native.validate(source, _shapes(inputs)), name or file)

    def read(self, model: File, inputs: Inputs | None = None, *, name: str | None = None) -> Model:
        """Check a model as `validate` does, and return its operations. It keeps a copy of the file.

        Raises:
            ComplianceError: It cannot be read. One that only fails can be walked.
        """
        source, file = _source(model)
        file = name or file
        return Model(_unless_refused(self._native.read(source, _shapes(inputs)), file), file)

    def requires(self, model: File, inputs: Inputs | None = None) -> list[str]:
        """Return the least targets that a model passes. The checker's own plays no part.

        Raises:
            ComplianceError: It passes none.
        """
        source, file = _source(model)
        return _unless_refused(self._native.requires(source, _shapes(inputs)), file)

    def infer(self, model: File, inputs: Inputs | None = None) -> bytes:
        """Return the model as MLIR text, with its unranked and `?` shapes refined.

        Raises:
            ComplianceError: It cannot be read, or contradicts itself.
        """
        source, file = _source(model)
        return _unless_refused(self._native.infer(source, _shapes(inputs)), file)

    def fix(
        self,
        model: File,
        inputs: Inputs | None = None,
        *,
        format: Literal["mlir", "tosa"] = "mlir",
        narrow: bool = False,
        part: str | None = None,
    ) -> bytes:
        """Return the model, rewritten so that it passes the target and computes the same.

        Args:
            model: As for `validate`.
            inputs: As for `validate`.
            format: MLIR text, or a `.tosa` file.
            narrow: Make i64 into i32 and f64 into fp32, even where that may change a value.
            part: The model of a container, as its report names it.

        Raises:
            ComplianceError: Something cannot be rewritten or written; the report says why.
            ValueError: There is no such format.
        """
        if format not in ("mlir", "tosa"):
            raise ValueError(f'there is no format {format!r}; write "mlir" or "tosa"')
        source, file = _source(model)
        fixed = self._native.fix(source, _shapes(inputs), format == "tosa", narrow, part)
        return _unless_refused(fixed, file)

    def downgrade(self, model: File) -> bytes:
        """Return the model as MLIR text, rewritten for the target or else for all of 1.0.

        Raises:
            ComplianceError: Some operation cannot be rewritten; the report says why.
            ValueError: The checker's target is not of version 1.0.
        """
        source, file = _source(model)
        return _unless_refused(self._native.downgrade(source), file)

    def check_op(
        self,
        op: str,
        inputs: Sequence[_native.Tensor],
        attributes: Mapping[str, object] | None = None,
        outputs: Sequence[_native.Tensor] | None = None,
    ) -> OpResult:
        """Tell whether the target allows one operation, why not, and what its results are.

        Args:
            op: The operator, such as "conv2d".
            inputs: In the order of its `signature`.
            attributes: Bools, numbers, sequences of integers, names of enum values and of types,
                and tensors. A nested graph is `{"inputs": [...], "outputs": [...]}`.
            outputs: Inferred if left out. Where the element type is the caller's choice, as for
                cast, give that alone: `[Tensor("i8")]`.

        Raises:
            ValueError: There is no such operator or element type.
        """
        named = None if attributes is None else dict(attributes)
        return OpResult(*self._native.check_op(op, inputs, named, outputs))

    def query(self, op: str, /, **types: str) -> Query:
        """Return the rows of an operator on the target, or with none on any. It is true if any.

        A keyword names an argument or a type variable, and keeps the rows in which that has the
        type: `query("conv2d", input="i16")`.
        """
        return Query(*self._native.query(op, [f"{name}={ty}" for name, ty in types.items()]))

    def signature(self, op: str) -> Signature:
        """Return the inputs, attributes, outputs and rules of an operator."""
        return Signature(self._native.signature(op))

    @property
    def target(self) -> str | None:
        """The target as reports name it: the one that was given, or the device of an overlay."""
        return self._native.target()

    @property
    def operators(self) -> list[str]:
        """The names of the operators of the tables, on any target."""
        return self._native.names()["operators"]

    @property
    def types(self) -> list[str]:
        """The names of the element types."""
        return self._native.names()["types"]

    @property
    def versions(self) -> list[str]:
        """The versions that a target can name, oldest first."""
        return self._native.names()["versions"]

    @property
    def profiles(self) -> list[str]:
        """The profiles that a target can name."""
        return self._native.names()["profiles"]

    @property
    def extensions(self) -> list[str]:
        """The extensions that a target can name."""
        return self._native.names()["extensions"]

    @property
    def levels(self) -> list[str]:
        """The levels that a target can name."""
        return self._native.names()["levels"]

    @property
    def devices(self) -> list[str]:
        """The devices, each of which is a whole target."""
        return self._native.names()["devices"]

    def __repr__(self) -> str:
        overlays = self._arguments[2]
        return f"<Checker for {self.target or 'any target'}{''.join(f' + {o}' for o in overlays)}>"

    # A copy for another process reads the TOML again.
    def __getstate__(self) -> object:
        return self._arguments

    def __setstate__(self, arguments: Any) -> None:
        self._arguments = arguments
        self._native = _native.Checker(*arguments)


def _source(model: File) -> tuple[str | Buffer, str]:
    """Return what the native checker reads, and its name."""
    if isinstance(model, str | os.PathLike):
        path = os.fsdecode(model)
        if ("\n" in path or "tensor<" in path) and not os.path.exists(path):
            raise ValueError("a str is the path of a model; give MLIR text as text.encode()")
        return path, path
    try:
        memoryview(model).release()
    except TypeError:
        given = type(model).__name__
        raise TypeError(f"a model is a path, bytes or another buffer, not {given}") from None
    return model, "<bytes>"


def _shapes(inputs: Inputs | None) -> list[str]:
    """Return each input as `--input` takes it."""

    def text(shape: int | str | Sequence[int | None]) -> str:
        if isinstance(shape, int | str) or not hasattr(shape, "__iter__"):
            return str(shape)
        # That is far past the greatest rank, and a range can have any length.
        return "x".join("?" if size is None else str(size) for _, size in zip(range(1024), shape))

    if inputs is not None and not hasattr(inputs, "items"):
        raise TypeError(f"inputs maps names to shapes, and is no {type(inputs).__name__}")
    return [f"{name}={text(shape)}" for name, shape in (inputs or {}).items()]


def _unless_refused(outcome: T | _native.Report, file: str) -> T:
    if isinstance(outcome, _native.Report):
        raise ComplianceError(Report(outcome, file))
    return outcome
