"""What a check comes to."""

from __future__ import annotations

from ._records import Finding, Memory, Placement

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from . import _native


class ComplianceError(Exception):
    """A model or an operation does not pass. It prints as its `report` does."""

    # The name that a traceback shows.
    __module__ = "tosa_compliance"

    def __init__(self, report: Report | OpResult) -> None:
        super().__init__(report)
        self.report = report


class Report:
    """The outcome for a file. It is true if that passes, and prints as `tosa-check validate` does.

    The findings and counts of a container are those of all its `parts`.
    """

    def __init__(self, report: _native.Report | _Copy, file: str) -> None:
        self._report = report
        self._fields: dict[str, Any] | None = None
        self.file = file

    @property
    def verdict(self) -> Literal["pass", "fail", "unreadable"]:
        """Whether the model fits; of a container, the worst of its parts."""
        return self._report.verdict()

    @property
    def target(self) -> str | None:
        """The target that was used, unless the parts differ in that."""
        return self._get().get("target")

    @property
    def operators(self) -> int:
        """How many TOSA operations were checked, constants included."""
        return int(self._get()["operators"])

    @property
    def findings(self) -> list[Finding]:
        """Every fault, in the order of the file."""
        return self._findings("findings")

    @property
    def warnings(self) -> list[Finding]:
        """What is worth knowing and does not fail the model."""
        return self._findings("warnings")

    @property
    def unlisted(self) -> int:
        """How many findings and warnings were past the limit of a report, and only counted."""
        return int(self._get().get("unlisted", 0))

    @property
    def skipped(self) -> int:
        """How many checks needed a value that is unknown until the model runs."""
        return int(self._get()["skipped"])

    @property
    def skipped_checks(self) -> list[Finding]:
        """Those checks, if the checker has `list_skipped`."""
        return self._findings("skipped_checks")

    @property
    def foreign(self) -> dict[str, int]:
        """The operations that are not TOSA, and so were not judged: each name with its count."""
        return dict(self._get()["foreign"])

    @property
    def passes_with(self) -> str | None:
        """For a model that fails, the nearest target that it passes."""
        return self._get().get("passes_with")

    @property
    def compiled_for(self) -> str | None:
        """The configuration that Vela compiled this delegate for, or all those of this file."""
        return self._get().get("compiled_for")

    @property
    def memory(self) -> Memory | None:
        """What this delegate needs, if Vela has compiled it."""
        fields = self._get().get("memory")
        return None if fields is None else Memory(fields)

    @property
    def placements(self) -> list[Placement]:
        """Where the work of each method of a .pte runs. A method goes with its first part."""
        models = self._get().get("parts", [self._get()])
        return [Placement(fields) for model in models for fields in model.get("placements", [])]

    @property
    def parts(self) -> list[Report]:
        """The report on each model of a container. A file that is one model has none."""
        return [Report(part, self.file) for part in self._report.parts()]

    @property
    def part(self) -> str | None:
        """The name of this part of a container."""
        return self._get().get("part")

    def raise_for_verdict(self) -> None:
        """Raise `ComplianceError` unless the model passes."""
        if not self:
            raise ComplianceError(self)

    def format(self, format: Literal["text", "json", "sarif"] = "text") -> str:
        """Return what the command prints with this `--format`."""
        return self._report.print(self.file, format)

    def to_dict(self) -> dict[str, Any]:
        """Return the fields of `--format json`. A container has its models in `parts`."""
        return {"file": self.file, **self._report.fields()}

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def __str__(self) -> str:
        return self.format().removesuffix("\n")

    def __repr__(self) -> str:
        part = f" ({self.part})" if self.part else ""
        return f"<Report on {self.file}{part}: {self.verdict}{_first(self.findings)}>"

    def __reduce__(self) -> tuple[object, ...]:
        return Report, (_Copy(self._report, self.file), self.file)

    def _get(self) -> dict[str, Any]:
        if self._fields is None:
            self._fields = self._report.fields()
        return self._fields

    def _findings(self, key: str) -> list[Finding]:
        # Made once, so that indexing in a loop stays linear.
        listed: list[Finding] = self._get().setdefault(key, [])
        if listed and not isinstance(listed[0], Finding):
            listed = self._get()[key] = [Finding(fields) for fields in listed]
        return listed


class _Copy:
    """Every form of a native report, which itself cannot be pickled for another process."""

    def __init__(self, report: _native.Report | _Copy, file: str) -> None:
        self._fields = report.fields()
        self._parts: list[_Copy] = [_Copy(part, file) for part in report.parts()]
        self._printed = {form: report.print(file, form) for form in ("text", "json", "sarif")}
        self._verdict: Literal["pass", "fail", "unreadable"] = report.verdict()

    def verdict(self) -> Literal["pass", "fail", "unreadable"]:
        return self._verdict

    def fields(self) -> dict[str, Any]:
        return dict(self._fields)

    def parts(self) -> list[_Copy]:
        return self._parts

    def print(self, _file: str, format: str) -> str:
        if format not in self._printed:
            raise ValueError(f"unknown format `{format}`")
        return self._printed[format]


class Model:
    """The operations of a file.

    Attributes:
        report: The report on the whole, which also has the findings that belong to no operation.
        operations: Every TOSA operation, constants included, each after those that feed it. Those
            of a nested graph are among them, and have a `parent`.
        inputs: The inputs of each function that nothing calls.
        outputs: The outputs of those functions.
    """

    def __init__(self, model: _native.Model, file: str) -> None:
        self.report = Report(model.report(), file)
        self.operations = model.operations()
        self.inputs = model.inputs()
        self.outputs = model.outputs()

    def __repr__(self) -> str:
        report = self.report
        return f"<Model {report.file}: {len(self.operations)} operations, {report.verdict}>"


class OpResult:
    """The answer about one operation. It is true only if that passes.

    Attributes:
        verdict: "pass", "fail", or "undecided" if the outputs must be given or a device's rule
            asks about neighbours.
        outputs: The results, with all that the inputs decide of their shapes.
        findings: Each broken rule, or the reason for "undecided".
        warnings: What a device takes, though it publishes a limit against it.
        skipped_checks: The checks that need a size or data that was not given.
    """

    __slots__ = ("findings", "outputs", "skipped_checks", "verdict", "warnings")

    def __init__(
        self,
        verdict: Literal["pass", "fail", "undecided"],
        outputs: list[_native.Tensor],
        findings: list[dict[str, Any]],
        warnings: list[dict[str, Any]],
        skipped_checks: list[dict[str, Any]],
    ) -> None:
        self.verdict = verdict
        self.outputs = outputs
        self.findings: list[Finding] = list(map(Finding, findings)) if findings else []
        self.warnings: list[Finding] = list(map(Finding, warnings)) if warnings else []
        self.skipped_checks: list[Finding] = (
            list(map(Finding, skipped_checks)) if skipped_checks else []
        )

    def raise_for_verdict(self) -> None:
        """Raise `ComplianceError` unless the operation passes."""
        if not self:
            raise ComplianceError(self)

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def __str__(self) -> str:
        lines = [self.verdict + (f": {self.outputs}" if self else "")]
        for finding in self.findings:
            lines.append(f"error[{finding.kind}]: {finding.message}")
            lines += [f"  = help: {finding.help}"] if finding.help else []
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<OpResult: {self.verdict}, {self.outputs}{_first(self.findings)}>"


def _first(findings: list[Finding]) -> str:
    more = f" (and {len(findings) - 1} more)" if len(findings) > 1 else ""
    return f", {findings[0]}{more}" if findings else ""
