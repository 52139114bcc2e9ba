"""Times `check_op`. Install a release wheel first."""

import timeit
from collections.abc import Callable

from tosa_compliance import Checker, Tensor


def show(work: str, call: Callable[[], object]) -> None:
    number = 2000
    print(f"{work}: {min(timeit.repeat(call, number=number, repeat=30)) / number * 1e6:.1f} µs")


def main() -> None:
    checker, narrow = Checker("1.0,pro_int,int16,8k"), Checker("1.0,pro_int,8k")
    inputs = [Tensor("i16", [1, 56, 56, 64]), Tensor("i8", [128, 3, 3, 64]), Tensor("i48", [128])]
    inputs += [Tensor("i16", [1], 0), Tensor("i8", [1], 0)]
    window = {"pad": [0, 1, 0, 1], "stride": [2, 2], "dilation": [1, 1], "acc_type": "i48"}
    assert checker.check_op("conv2d", inputs, window)
    assert not narrow.check_op("conv2d", inputs, window)

    show(
        "add, making its tensors",
        lambda: checker.check_op("add", [Tensor("i32", [2, 3]), Tensor("i32", [1, 3])]),
    )
    show("conv2d that passes", lambda: checker.check_op("conv2d", inputs, window))
    show("conv2d that fails", lambda: narrow.check_op("conv2d", inputs, window))


if __name__ == "__main__":
    main()
