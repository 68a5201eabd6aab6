import pickle
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import spirel

EXAMPLES = Path(__file__).parents[2] / "examples"
COMMAND = Path(sysconfig.get_path("scripts")) / "spirel"


def test_a_binary_is_the_commands() -> None:
    source = EXAMPLES / "saxpy.mlir"
    written = subprocess.check_output([COMMAND, "compile", source, "--target", "vulkan1.1"])
    for given in source, source.read_text(), source.read_bytes():
        assert bytes(spirel.compile(given, target="vulkan1.1")) == written


def test_reflection_follows_the_options() -> None:
    binary = spirel.compile(EXAMPLES / "saxpy.mlir", workgroup_size=(8, 2))
    assert binary.reflection["kernels"][0]["workgroup_size"] == [8, 2, 1]


def test_opt_runs_passes() -> None:
    text = """func.func @f() -> i32 {
                %two = arith.constant 2 : i32
                %four = arith.addi %two, %two : i32
                return %four : i32
              }"""
    assert "arith.constant 4" in spirel.opt(text, "canonicalize,cse")


def test_bad_mlir_has_its_place_even_after_pickling() -> None:
    with pytest.raises(spirel.Error) as raised:
        spirel.compile("func.func @f() {\n  nonsense\n}")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.kind, error.location) == ("parse", ("<input>", 2, 3))
    assert str(error).startswith(f"<input>:2:3: error: {error.message}")


WRONG: Any = 5


@pytest.mark.parametrize(
    ("kind", "mistake"),
    [
        ("io", lambda: spirel.compile(Path("no such file.mlir"))),
        ("parse", lambda: spirel.load(b"ML\xefR\x0d", "interpreter")),
        ("parse", lambda: spirel.opt("\ud800", "cse")),
        ("compile", lambda: spirel.compile("")),
        ("argument", lambda: spirel.compile(WRONG)),
        ("argument", lambda: spirel.compile("", target=WRONG)),
        ("argument", lambda: spirel.compile("", target="vulkan9")),
        ("argument", lambda: spirel.compile("", workgroup_size=[-1])),
        ("argument", lambda: spirel.opt("", "no-such-pass")),
        ("argument", lambda: spirel.load("", device="toaster")),
        ("no_device", lambda: spirel.load("", device=99)),
    ],
)
def test_a_mistake_is_an_error_of_its_kind(kind: str, mistake: Callable[[], object]) -> None:
    with pytest.raises(spirel.Error) as raised:
        mistake()
    assert raised.value.kind == kind


def test_the_command_has_its_exit_statuses() -> None:
    for arguments, status in [(["--version"], 0), (["opt", "no such file"], 1), (["--what"], 2)]:
        assert subprocess.run([COMMAND, *arguments], capture_output=True).returncode == status


def test_a_stored_program_loads(vulkan: int, tmp_path: Path) -> None:
    stored = tmp_path / "classifier.mlirbc"
    source = EXAMPLES / "classifier.mlir"
    subprocess.check_call([COMMAND, "compile", source, "--emit", "program", "-o", stored])
    chances = spirel.load(stored, vulkan).main(np.load(EXAMPLES / "points.npy"))
    assert chances.argmax(axis=1).tolist() == [0, 1, 2]


def test_importing_brings_no_torch() -> None:
    script = "import sys, spirel; assert not {'torch', 'torch_mlir'} & sys.modules.keys()"
    subprocess.check_call([sys.executable, "-c", script])
