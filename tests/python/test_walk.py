"""Walking a model, and input that must not harm the interpreter."""

import ctypes
import pickle
import struct
import sys
from collections.abc import Callable
from pathlib import Path

import pytest
from support import CLASSIFIER, DYNAMIC, FITS_U55, WREN, run

from tosa_compliance import Checker, ComplianceError, Tensor

CONSTANT = b"""func.func @main(%x: tensor<3xf32>) -> tensor<*xf32> {
  %c = tosa.const values(dense<[1.0, 2.0, 0.5]> : tensor<3xf32>) : () -> tensor<3xf32>
  %y = tosa.maximum %x, %c : (tensor<3xf32>, tensor<3xf32>) -> tensor<*xf32> loc("gate")
  return %y : tensor<*xf32>
}"""


def test_an_operation_has_its_layer_operands_attributes_and_findings() -> None:
    model = Checker("1.0,pro_fp").read(CONSTANT)
    const, maximum = model.operations
    assert (maximum.name, maximum.layer, maximum.index) == ("maximum", "gate", 1)
    assert maximum.attributes == {"nan_mode": "PROPAGATE"}
    assert maximum.outputs == [Tensor("fp32", [3])] == model.outputs
    assert [finding.rule for finding in maximum.findings] == ["unranked"]
    assert maximum.findings == model.report.findings

    x, c = maximum.inputs
    assert (x.name, x.producer, x.users, x.data) == ("x", None, [maximum], None)
    assert (c.producer, c.values) == (const, [1.0, 2.0, 0.5])
    assert c.data == struct.pack("<3f", 1.0, 2.0, 0.5)
    assert pickle.loads(pickle.dumps(c)) == const.attributes["values"]


@pytest.mark.parametrize("path", [CLASSIFIER, FITS_U55])
def test_check_op_takes_what_a_walk_gives(path: Path) -> None:
    checker = Checker("1.0,pro_int,8k")
    operations = checker.read(path).operations
    assert len(operations) == checker.validate(path).operators
    for op in operations:
        result = checker.check_op(op.name, op.inputs, op.attributes, op.outputs)
        assert [it.rule for it in result.findings] == [it.rule for it in op.findings]


def test_a_model_outlives_its_buffer_and_an_unreadable_one_raises() -> None:
    buffer = bytearray(CONSTANT)
    constant = Checker().read(buffer).operations[1].inputs[1]
    buffer.clear()
    assert constant.values == [1.0, 2.0, 0.5]
    assert Checker().read(DYNAMIC, {"batch": 2}).outputs == [Tensor("fp32", [2, 4])]
    with pytest.raises(ComplianceError):
        Checker().read(b"module {}")


@pytest.mark.parametrize("length", [10**12, 10**30])
def test_a_sequence_of_no_memory_and_any_length_is_refused(length: int) -> None:
    endless, x = range(length), Tensor("i8", [1])
    calls: list[Callable[[], object]] = [
        lambda: Tensor("i8", endless),
        lambda: Tensor("i8", [1], endless),
        lambda: Tensor.shape_value(endless),
        lambda: Checker().check_op("abs", endless),  # type: ignore[arg-type]
        lambda: Checker().check_op("abs", [x], outputs=endless),  # type: ignore[arg-type]
        lambda: Checker().check_op("transpose", [x], {"perms": endless}),
        lambda: Checker().validate(DYNAMIC, {0: endless}),
    ]
    for call in calls:
        with pytest.raises((ValueError, TypeError)):
            call()


def test_a_ctypes_array_is_a_buffer() -> None:
    array = (ctypes.c_ubyte * len(DYNAMIC)).from_buffer_copy(DYNAMIC)
    assert Checker().validate(array)
    assert Checker().validate((ctypes.c_ubyte * 0)()).verdict == "unreadable"


def test_a_file_that_is_truncated_during_a_call_gives_a_report(tmp_path: Path) -> None:
    script = """
import os, sys, threading, tosa_compliance
path, text = sys.argv[1], b"// a comment\\n" * 400_000
for turn in range(20):
    open(path, "wb").write(text)
    cutter = threading.Timer(turn / 2000, os.truncate, [path, 0])
    cutter.start()
    assert tosa_compliance.Checker().validate(path).verdict == "unreadable"
    cutter.join()
"""
    assert run(sys.executable, "-c", script, tmp_path / "model.mlir").returncode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="there is no fork")
def test_a_child_can_load_an_overlay_whatever_another_thread_was_loading(tmp_path: Path) -> None:
    script = """
import itertools, os, signal, sys, threading, time, tosa_compliance
def load():
    for turn in itertools.count():
        open(sys.argv[2] + "/spec.toml", "w").write(f"format = 1 # {turn}")
        tosa_compliance.Checker(overlay=sys.argv[2])
threading.Thread(target=load, daemon=True).start()
for turn in range(4):
    time.sleep(0.05 * turn)
    if os.fork() == 0:
        signal.alarm(60)
        tosa_compliance.Checker(overlay=sys.argv[1])
        os._exit(0)
    assert os.wait()[1] == 0
os._exit(0)
"""
    assert run(sys.executable, "-c", script, WREN, tmp_path).returncode == 0
