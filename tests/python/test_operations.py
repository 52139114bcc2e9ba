"""check_op and Tensor."""

import pickle
from typing import Any

import numpy as np
import pytest
from support import WREN

from tosa_compliance import Checker, ComplianceError, Tensor

CHECKER = Checker("1.0,pro_int,8k")
MATRIX = Tensor("i8", [2, 3])


def convolution(checker: Checker, zero_point: int = 0, **changed: object) -> Any:
    inputs = [Tensor("i16", [1, 56, 56, 64]), Tensor("i8", [128, 3, 3, 64]), Tensor("i48", [128])]
    inputs += [Tensor("i16", [1], zero_point), Tensor("i8", [1], [0])]
    attributes = {"pad": [0, 1, 0, 1], "stride": (2, 2), "dilation": [1, 1], "acc_type": "i48"}
    return checker.check_op("conv2d", inputs, attributes | changed)


def test_outputs_are_inferred_or_checked() -> None:
    result = CHECKER.check_op("add", [Tensor("i32", [2, 3]), Tensor("i32", [1, 3])])
    assert (result.verdict, result.outputs) == ("pass", [Tensor("i32", [2, 3])])
    for shape, verdict in [([2], "pass"), ([3], "fail")]:
        outputs = [Tensor("i32", shape)]
        result = CHECKER.check_op("argmax", [MATRIX], attributes={"axis": 1}, outputs=outputs)
        assert result.verdict == verdict


def test_a_finding_says_what_is_missing() -> None:
    result = convolution(CHECKER)
    [finding] = result.findings
    assert (finding.kind, finding.op, finding.rule) == ("extension", "conv2d", "types")
    assert finding.missing.extensions == ["int16"]
    with pytest.raises(ComplianceError, match=r"error\[extension\]: .* needs the int16"):
        result.raise_for_verdict()


def test_rules_read_attributes_and_constants() -> None:
    checker = Checker("1.0,pro_int,int16,8k")
    assert convolution(checker).outputs == [Tensor("i48", [1, 28, 28, 128])]
    assert convolution(checker, stride=np.array([2, 2]), local_bound=np.False_)
    assert convolution(checker, local_bound=None)
    assert not convolution(checker, stride=[0, 2])
    assert not convolution(checker, zero_point=1)
    assert "no attribute `strides`" in str(convolution(checker, strides=[2, 2]))
    floats, bounds = [Tensor("f32", [4])], {"min_val": np.float32(0.5), "max_val": 0.25}
    assert Checker().check_op("clamp", floats, bounds).findings[0].rule == "bounds-ordered"


def test_undecided_is_no_pass() -> None:
    result = CHECKER.check_op("cast", [MATRIX])
    assert result.verdict == "undecided" and not result
    assert [finding.rule for finding in result.findings] == ["undecided"]
    with pytest.raises(ComplianceError, match="undecided"):
        result.raise_for_verdict()
    typed = CHECKER.check_op("cast", [MATRIX], outputs=[Tensor("i32")])
    assert typed and typed.outputs == [Tensor("i32", [2, 3])]


def test_a_check_without_its_data_is_listed() -> None:
    ints = Tensor("i32", [4])
    [skipped] = CHECKER.check_op("intdiv", [ints, ints]).skipped_checks[:1]
    assert skipped.rule == "divisor-not-zero"
    assert not CHECKER.check_op("intdiv", [ints, Tensor("i32", [4], np.arange(4))])


def test_shape_values_unknown_sizes_and_graphs() -> None:
    reshaped = CHECKER.check_op("reshape", [MATRIX, Tensor.shape_value([3, 2])])
    assert reshaped and reshaped.outputs == [Tensor("i8", [3, 2])]
    shapes = [Tensor.shape_value([2, None]), Tensor.shape_value([3, 1])]
    assert Checker().check_op("add_shape", shapes).outputs == [Tensor.shape_value([5, None])]
    batch = [Tensor("i32", [None, 3])]
    assert Checker().check_op("abs", batch).outputs == batch and not CHECKER.check_op("abs", batch)
    assert not CHECKER.check_op("abs", [Tensor("i32", [-1, 3])])
    graph = {"inputs": [MATRIX], "outputs": [MATRIX]}
    graphs = {"then_graph": graph, "else_graph": graph}
    assert Checker().check_op("cond_if", [Tensor("bool", []), MATRIX], graphs, [MATRIX])
    graphs["else_graph"] = {"inputs": [MATRIX], "outputs": []}
    assert not Checker().check_op("cond_if", [Tensor("bool", []), MATRIX], graphs, [MATRIX])


def test_a_device_or_an_overlay_judges() -> None:
    assert not CHECKER.check_op("add", [MATRIX, MATRIX])
    assert Checker(overlay=WREN).check_op("add", [MATRIX, MATRIX])
    gather = [Tensor("i8", [1, 4, 2]), Tensor("i32", [1, 3])]
    assert CHECKER.check_op("gather", gather)
    assert Checker("ethos-u55").check_op("gather", gather).findings[0].kind == "device"


@pytest.mark.parametrize(
    ("arguments", "error", "text"),
    [
        (("ad", [MATRIX]), ValueError, "did you mean `add`"),
        (("abs", [Tensor("i33", [2])]), ValueError, "unknown element type `i33`"),
        (("abs", [[2, 3]]), TypeError, "Tensor"),
        (("abs", MATRIX), TypeError, "Tensor"),
        (("argmax", [MATRIX], {"axis": object()}), TypeError, "attribute `axis`"),
        (("argmax", [MATRIX], {"axis": [0.5]}), TypeError, "attribute `axis`"),
        (("argmax", [MATRIX], {"axis": 1 << 64}), OverflowError, "attribute `axis`"),
        (("argmax", [MATRIX], {0: 1}), TypeError, "str"),
    ],
)
def test_a_wrong_call_raises(arguments: Any, error: type[Exception], text: str) -> None:
    with pytest.raises(error, match=text):
        CHECKER.check_op(*arguments)


@pytest.mark.parametrize("arguments", [(8, [2]), ("i8", "2x3"), ("i8", [2.5]), ("i8", [1], "0")])
def test_a_wrong_tensor_raises(arguments: Any) -> None:
    with pytest.raises(TypeError):
        Tensor(*arguments)


def test_a_tensor_is_a_value() -> None:
    assert len({Tensor("f32", (2,)), Tensor("FP32", [2]), Tensor("fp32", [3])}) == 2
    tensors = [MATRIX, Tensor("i8"), Tensor("f32", [None], constant=True), Tensor("f16", [], 0.5)]
    tensors += [Tensor("i8", [2], [1, 2]), Tensor.shape_value([1, None]), Tensor.shape_value([])]
    assert pickle.loads(pickle.dumps(tensors)) == tensors == eval(repr(tensors))
