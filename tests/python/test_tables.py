"""Targets, queries and overlays."""

import json
import shutil
from pathlib import Path

import pytest
from support import WREN, run

from tosa_compliance import Checker, Tensor


def test_a_wrong_target_raises() -> None:
    assert Checker("TOSA-1.0+INT").target == Checker("1.0,pro_int").target
    with pytest.raises(ValueError, match="did you mean `int16`"):
        Checker("1.0,pro_int,int61")
    with pytest.raises(TypeError):
        Checker(1.0)  # type: ignore[arg-type]


def test_a_query_is_the_command_s() -> None:
    query = Checker("ethos-u55").query("conv2d", input="i8")
    command = ["tosa-check", "query", "conv2d", "input=i8", "--target", "ethos-u55"]
    assert f"{query}\n" == run(*command).stdout
    assert query == json.loads(run(*command, "--format", "json").stdout) | {"why_empty": None}
    assert query.rows[0].types["in_t"] == "i8"
    assert query.device and query.device.rules[0].id

    empty = Checker("1.0,pro_int").query("conv2d", input="i16")
    assert not empty and empty.why_empty and "needs the int16" in empty.why_empty
    with pytest.raises(ValueError, match="did you mean `input`"):
        Checker().query("conv2d", inptu="i8")


def test_the_tables_list_their_names() -> None:
    checker = Checker()
    assert all(checker.signature(op).op == op for op in checker.operators)
    assert all(Tensor(name).dtype == name for name in checker.types)
    assert [Checker(device).target for device in checker.devices] == checker.devices != []
    words = [checker.versions[-1], *checker.profiles, *checker.extensions, checker.levels[0]]
    assert Checker(",".join(words)).query("fft2d")
    argmax = checker.signature("argmax")
    assert [argument.name for argument in argmax.inputs] == ["input"]
    assert [one.name for one in argmax.attributes if one.is_required] == ["axis"]


def test_an_edited_overlay_is_seen_by_the_next_checker(tmp_path: Path) -> None:
    overlay, narrow = shutil.copytree(WREN, tmp_path / "wren"), [Tensor("i8", [2])] * 2
    before = Checker("1.0,pro_int,wren_narrow", overlay=[overlay])
    (overlay / "ops/add.toml").unlink()
    after = Checker("1.0,pro_int,wren_narrow", overlay=str(overlay))
    assert before.check_op("add", narrow) and not after.check_op("add", narrow)
    assert "scatter" in Checker(spec="spec").operators


def test_a_wrong_overlay_raises(tmp_path: Path) -> None:
    with pytest.raises(FileNotFoundError, match="absent"):
        Checker(overlay=tmp_path / "absent")
    (tmp_path / "spec.toml").write_text("format = 1\n[extensions.acme]\nprofile = []\n")
    with pytest.raises(ValueError, match=r"spec\.toml:3"):
        Checker(overlay=tmp_path)
