"""validate, requires, fix, infer and downgrade."""

import json
import mmap
import os
import pickle
import threading
import tracemalloc
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pytest
from support import CLASSIFIER, DYNAMIC, EXCEEDS_U55, FITS_U55, run

from tosa_compliance import Checker, ComplianceError

NARROW = "1.0,pro_int,8k"


@pytest.mark.parametrize("form", ["text", "json", "sarif"])
@pytest.mark.parametrize(("target", "model"), [(NARROW, CLASSIFIER), ("ethos-u55", EXCEEDS_U55)])
def test_a_report_prints_as_the_command_does(
    target: str, model: Path, form: Literal["text", "json", "sarif"]
) -> None:
    command = run("tosa-check", "validate", "--target", target, "--format", form, model)
    assert command.returncode == 1
    assert Checker(target).validate(model).format(form) == command.stdout


def test_a_report_has_the_fields_of_the_json() -> None:
    report = Checker(NARROW, list_skipped=True).validate(CLASSIFIER)
    fields = json.loads(report.format("json"))
    assert report.to_dict() == fields
    assert {name: getattr(report, name) for name in fields} == fields
    for finding in report.findings:
        assert {name: getattr(finding, name) for name in finding} == finding
    first = report.findings[0]
    assert (first.kind, first.op, first.line, first.source) == ("extension", "clamp", 13, None)
    assert first.missing and first.missing.extensions == ["int16"]
    assert report.parts == []


def test_a_program_has_a_part_for_each_delegate() -> None:
    checker = Checker("ethos-u55")
    assert checker.validate(FITS_U55).verdict == "pass"
    report = checker.validate(EXCEEDS_U55.read_bytes())
    [part] = report.parts
    assert (report.verdict, part.verdict, part.target) == ("fail", "fail", "ethos-u55")
    assert part.part and part.part.startswith("forward")
    assert {finding.kind for finding in report.findings} == {"device"}


def test_only_a_pass_is_true_and_does_not_raise() -> None:
    passing = Checker().validate(CLASSIFIER)
    assert passing
    passing.raise_for_verdict()
    for model, verdict in [(DYNAMIC, "fail"), (b"", "unreadable"), (b"\0\xff" * 9, "unreadable")]:
        report = Checker(NARROW).validate(model, name="exported")
        assert report.verdict == verdict and not report
        with pytest.raises(ComplianceError, match="exported: ") as raised:
            report.raise_for_verdict()
        assert raised.value.report is report and str(raised.value) == str(report)


def test_checkers_reports_and_errors_can_go_to_another_process() -> None:
    checker = pickle.loads(pickle.dumps(Checker("ethos-u55")))
    report = checker.validate(EXCEEDS_U55)
    copy = pickle.loads(pickle.dumps(ComplianceError(report))).report
    assert (copy.verdict, copy.findings, str(copy)) == ("fail", report.findings, str(report))
    assert copy.parts[0].to_dict() == report.parts[0].to_dict()


def test_any_path_or_buffer_gives_the_same_findings(tmp_path: Path) -> None:
    content, checker = CLASSIFIER.read_bytes(), Checker(NARROW)
    large = tmp_path / os.fsdecode(b"mapped \xff.mlir")
    large.write_bytes(content + b" " * (1 << 17))
    with large.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
        words = np.frombuffer(large.read_bytes()[: 1 << 16], np.uint32).reshape(2, -1)
        models: list[Any] = [str(CLASSIFIER), large, mapped, bytearray(content), words]
        models.append(memoryview(b"?" + content)[1:])
        for model in models:
            report = checker.validate(model)
            assert report.findings == checker.validate(content).findings != []
            assert "int16" in str(report)


def test_python_makes_no_copy_of_a_buffer() -> None:
    model = bytearray(DYNAMIC + b" " * (1 << 20))
    tracemalloc.start()
    report = Checker().validate(model)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert report and peak < len(model) // 4


def test_other_threads_run_during_a_check(tmp_path: Path) -> None:
    os.mkfifo(pipe := tmp_path / "model")
    # Only Python code can feed the pipe that the check reads. A child, so that a deadlock ends.
    program = f"""
import faulthandler, pathlib, threading, tosa_compliance
faulthandler.dump_traceback_later(60, exit=True)
pipe = pathlib.Path({str(pipe)!r})
threading.Thread(target=pipe.write_bytes, args=[{DYNAMIC!r}]).start()
print(tosa_compliance.Checker().validate(pipe).verdict)
"""
    assert run("python", "-c", program).stdout == "pass\n"


def test_threads_share_a_checker() -> None:
    checker, counts = Checker(NARROW), []
    threads = [
        threading.Thread(target=lambda: counts.append(len(checker.validate(CLASSIFIER).findings)))
        for _ in range(4)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert counts == [3] * 4


@pytest.mark.parametrize(
    ("model", "error", "text"),
    [
        ("absent.mlir", FileNotFoundError, "No such file or directory: 'absent.mlir'"),
        ("-", FileNotFoundError, "'-'"),
        (Path("tests"), IsADirectoryError, "'tests'"),
        (DYNAMIC.decode(), ValueError, "text.encode"),
        (None, TypeError, "not NoneType"),
        (3, TypeError, "not int"),
        (memoryview(DYNAMIC)[::2], BufferError, "not contiguous"),
    ],
)
def test_a_wrong_model_raises(model: Any, error: type[Exception], text: str) -> None:
    for method in ["validate", "requires", "fix", "infer", "downgrade"]:
        with pytest.raises(error, match=text):
            getattr(Checker(), method)(model)


def test_options_change_the_verdict() -> None:
    mixed = DYNAMIC.replace(b"  return", b'  "acme.log"(%y) : (tensor<?x4xf32>) -> ()\n  return')
    assert Checker().validate(mixed).foreign == {"acme.log": 1}
    assert Checker().validate(mixed) and not Checker(strict=True).validate(mixed)


@pytest.mark.parametrize("inputs", [{"batch": 2}, {"x": (2, 4)}, {0: [2, None]}, {"%x": "2x4"}])
def test_inputs_give_shapes(inputs: dict[Any, Any]) -> None:
    checker = Checker("1.0,pro_fp")
    assert not checker.validate(DYNAMIC) and checker.validate(DYNAMIC, inputs)
    assert checker.requires(DYNAMIC, inputs) == ["1.0,pro_fp,8k"]
    assert checker.infer(DYNAMIC, inputs) == DYNAMIC.replace(b"?", b"2")


def test_wrong_inputs_raise() -> None:
    with pytest.raises(ValueError, match="x=-2x4"):
        Checker().validate(DYNAMIC, {"x": [-2, 4]})
    with pytest.raises(TypeError, match="maps names to shapes"):
        Checker().validate(DYNAMIC, ["batch=1"])  # type: ignore[arg-type]
    with pytest.raises(ComplianceError, match="declared as"):
        Checker().infer(DYNAMIC, {"x": [2, 5]})


def test_requires_raises_if_no_target_will_do() -> None:
    assert Checker().requires(CLASSIFIER) == ["1.0,pro_int,int16,8k"]
    with pytest.raises(ComplianceError, match="no target allows add on i8"):
        Checker().requires("tests/fixtures/install/add_i8.mlir")


@pytest.mark.parametrize("form", ["mlir", "tosa"])
def test_fix_writes_what_the_command_does(form: Literal["mlir", "tosa"], tmp_path: Path) -> None:
    model, written = Path("tests/fixtures/manual/upsample.mlir"), tmp_path / f"fixed.{form}"
    checker = Checker("ethos-u55")
    fixed = checker.fix(model, format=form)
    assert not checker.validate(model) and checker.validate(fixed)
    assert run("tosa-check", "fix", "-t", "ethos-u55", model, "-o", written).returncode == 0
    assert fixed == written.read_bytes()


def test_fix_narrows_only_if_asked() -> None:
    checker, model = Checker("1.0,pro_fp"), DYNAMIC.replace(b"f32", b"f64")
    with pytest.raises(ComplianceError, match="f64"):
        checker.fix(model, {"batch": 2})
    assert checker.fix(model, {"batch": 2}, narrow=True) == DYNAMIC.replace(b"?", b"2")


def test_downgrade_rewrites_or_says_why_not() -> None:
    model = b"""func.func @main(%x: tensor<4xf32>) -> tensor<4xi1> {
      %y = tosa.cast %x : (tensor<4xf32>) -> tensor<4xi1>
      return %y : tensor<4xi1>
    }"""
    checker = Checker("1.0,pro_fp")
    assert not checker.validate(model) and checker.validate(checker.downgrade(model))
    with pytest.raises(ComplianceError):
        checker.downgrade(DYNAMIC)
    with pytest.raises(ValueError, match="downgraded to TOSA 1.0"):
        Checker("1.1,pro_fp").downgrade(model)
