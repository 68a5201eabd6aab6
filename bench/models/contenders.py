"""Compiles and runs one exported model, in spirel and in IREE, on the same Vulkan driver."""

from __future__ import annotations

import json
import re
import resource
import subprocess
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from exporting import has_right_results, numbered

# Its programs, without the Python wrappers that would add to their time.
IREE = Path(sysconfig.get_path("platlib")) / "iree"


class Failure(Exception):
    """A command has failed, or its results are wrong."""


@dataclass
class Cost:
    seconds: float  # of processor time, in all threads
    wall_seconds: float
    megabytes: float  # at the peak


@dataclass
class Contender:
    """A model that is known to give the right results."""

    compile: Cost
    repeat: Callable[[int], Cost]  # runs a process that makes so many inferences


def execute(*command: object) -> Cost:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    # GNU time, since a child that Python forks starts with Python's own peak of memory.
    words = ["time", "--quiet", "--format=\n%e %M", *map(str, command)]
    done = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    *complaints, figures = done.stderr.splitlines()
    if done.returncode != 0:
        raise Failure(next((line for line in complaints if line), f"{command[0]} failed"))
    wall_seconds, kilobytes = figures.split()
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(seconds, float(wall_seconds), int(kilobytes) / 1024)


def spirel(tool: Path, model: Path, scratch: Path) -> Contender:
    source = model / "model.mlir"
    run: list[object] = [tool, "run", source, "--device", 0]
    for path in numbered(model, "arg"):
        run += ["--arg", path]
    execute(*run, "--out-dir", scratch)
    if not has_right_results(model, scratch):
        raise Failure("spirel's results are wrong")
    compiling = execute(
        tool, "compile", source, "--emit", "program", "-o", scratch / "model.mlirbc"
    )
    return Contender(compiling, lambda count: execute(*run, "--repeat", count))


def iree_settings(tool: Path) -> list[list[str]]:
    """The flags to try in turn on device 0. IREE's named targets do not suit lavapipe."""
    described = subprocess.run([tool, "devices", "--json", "0"], capture_output=True, check=True)
    device = json.loads(described.stdout)
    limits = device["limits"]

    def target(subgroup_ops: str) -> str:
        return (
            '--iree-hal-target-device=#hal.device.target<"vulkan", '
            '[#hal.executable.target<"vulkan-spirv", '
            '"vulkan-spirv-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "described", '
            'features = "spirv:v1.6,cap:Shader", '
            "wgp = <compute = fp64|fp32|fp16|int64|int32|int16|int8, "
            f"storage = b64|b32|b16|b8, subgroup = {subgroup_ops}, "
            f"subgroup_size_choices = [{device['subgroups']['size']}], "
            f"max_workgroup_sizes = {limits['workgroup_size']}, "
            f"max_thread_count_per_workgroup = {limits['workgroup_invocations']}, "
            f"max_workgroup_memory_bytes = {limits['workgroup_memory_bytes']}, "
            f"max_workgroup_counts = {limits['workgroup_count']}>>}}>]>"
        )

    return [
        [target("shuffle|arithmetic")],
        [target("none")],
        [target("none"), "--iree-opt-level=O3"],
    ]


def iree(settings: list[list[str]], model: Path, scratch: Path) -> Contender:
    """Takes the first of `settings` with which IREE gives the right results."""
    source = scratch / "model.mlir"
    binary = scratch / "model.vmfb"
    # IREE's copy of tm_tensor spells one attribute differently.
    text = (model / "model.mlir").read_bytes()
    source.write_bytes(re.sub(rb"tm_tensor\.scatter (\{.*?\})", rb"tm_tensor.scatter <\1>", text))
    call = ["--device=vulkan", f"--module={binary}", "--function=main"]
    call += [f"--input=@{path}" for path in numbered(model, "arg")]
    outputs = [
        f"--output=@{scratch}/result{number}.npy"
        for number in range(len(numbered(model, "expected")))
    ]
    benchmark = [IREE / "_runtime_libs/iree-benchmark-module", *call]
    failure = Failure("IREE's results are wrong")
    for flags in settings:
        try:
            compiling = execute(
                IREE / "compiler/_mlir_libs/iree-compile", source, "-o", binary, *flags
            )
            execute(IREE / "_runtime_libs/iree-run-module", *call, *outputs)
        except Failure as error:
            failure = error
            continue
        if has_right_results(model, scratch):
            return Contender(
                compiling, lambda count: execute(*benchmark, f"--benchmark_min_time={count}x")
            )
    raise failure
