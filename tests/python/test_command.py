"""The installed command, the pre-commit hook, and the recipes of docs/python.md."""

import doctest
import importlib.metadata
import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support import EXCEEDS_U55, FITS_U55, run

import tosa_compliance

PAGE = Path("docs/python.md")


def block(language: str, containing: str) -> str:
    blocks: list[str] = re.findall(rf"```{language}\n(.*?)```", PAGE.read_text(), re.DOTALL)
    [found] = [text for text in blocks if containing in text]
    return found


def commit(repository: Path) -> str:
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in [["init"], ["add", "."], [*identity, "commit", "--message", "Add files"]]:
        run("git", *arguments, cwd=repository).check_returncode()
    return run("git", "rev-parse", "HEAD", cwd=repository).stdout.strip()


@pytest.mark.parametrize(
    ("arguments", "status"),
    [([FITS_U55], 0), ([EXCEEDS_U55], 1), (["absent"], 2), (["--absent"], 2), (["--help"], 0)],
)
def test_exit_status(arguments: list[str], status: int) -> None:
    assert run("tosa-check", "validate", "--target", "ethos-u55", *arguments).returncode == status


def test_the_command_needs_no_python(tmp_path: Path) -> None:
    command = shutil.which("tosa-check")
    assert command and not Path(command).read_bytes().startswith(b"#!")
    # No interpreter could start with this home.
    done = subprocess.run([command, "--version"], env={"PYTHONHOME": str(tmp_path)}, check=False)
    assert done.returncode == 0


def test_the_package_stands_alone() -> None:
    version = run("python", "-m", "tosa_compliance", "--version").stdout
    assert version == f"tosa-check {tosa_compliance.__version__}\n"
    assert importlib.metadata.version("tosa-compliance") == tosa_compliance.__version__
    assert not importlib.metadata.requires("tosa-compliance")
    program = "import sys; a = {*sys.modules}; import tosa_compliance; print(*{*sys.modules} - a)"
    imported = {name.split(".")[0] for name in run("python", "-c", program).stdout.split()}
    assert imported - {"__future__"} == {"tosa_compliance"}


@pytest.mark.parametrize("program", [["tosa-check"], ["python", "-m", "tosa_compliance"]])
def test_ctrl_c_ends_the_command(tmp_path: Path, program: list[str]) -> None:
    os.mkfifo(pipe := tmp_path / "model")
    # A shell makes its background jobs, and so perhaps this test, ignore the signal.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    command = subprocess.Popen([*program, "validate", pipe], stderr=subprocess.PIPE)
    signal.signal(signal.SIGINT, earlier)
    # Opening returns once the command is reading.
    with pipe.open("wb"):
        command.send_signal(signal.SIGINT)
        assert command.communicate(timeout=60)[1] == b""
    assert command.returncode == -signal.SIGINT


def test_the_examples_give_what_they_show() -> None:
    page = PAGE.read_text().replace("```\n", "\n")
    examples = doctest.DocTestParser().get_doctest(page, {}, PAGE.name, None, 0)
    for outcome in [doctest.DocTestRunner().run(examples), doctest.testmod(tosa_compliance)]:
        assert outcome.attempted and not outcome.failed


def test_the_hook_stops_a_model_that_does_not_fit(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    (hooks := tmp_path / "hooks").mkdir()
    (project := tmp_path / "project").mkdir()
    shutil.copy(".pre-commit-hooks.yaml", hooks)
    config = block("yaml", "repos:").replace("URL", str(hooks)).replace("REVISION", commit(hooks))
    # The installed command, in place of another build. tests/install.sh lets the hook build it.
    (project / ".pre-commit-config.yaml").write_text(config + "        language: system\n")
    for model, name, status in [(FITS_U55, "a.pte", 0), (EXCEEDS_U55, "b.bpte", 1)]:
        shutil.copy(model, project / name)
        commit(project)
        hook = run("pre-commit", "run", "--all-files", cwd=project)
        assert hook.returncode == status, hook.stdout
        assert ("error[device]" if status else "Passed") in hook.stdout


def test_the_workflow_fails_and_leaves_a_log(tmp_path: Path) -> None:
    workflow = block("yaml", "upload-sarif")
    [script] = re.findall(r"run: (tosa-check .*)", workflow)
    [log] = re.findall(r"sarif_file: (.*)", workflow)
    (tmp_path / "models").mkdir()
    for model, status in [(FITS_U55, 0), (EXCEEDS_U55, 1)]:
        shutil.copy(model, tmp_path / "models")
        assert run("bash", "-e", "-c", script, cwd=tmp_path).returncode == status
        sarif = json.loads((tmp_path / log).read_text())
        errors = [result for result in sarif["runs"][0]["results"] if result["level"] == "error"]
        assert sarif["version"] == "2.1.0" and bool(errors) == bool(status)
    assert f"models/{EXCEEDS_U55.name}" in json.dumps(errors)
