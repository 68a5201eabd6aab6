"""Times one call of a small loaded program from Python: spirel, and IREE on the same driver.

It needs the packages spirel, iree-base-compiler and iree-base-runtime. Each call takes a NumPy
array. spirel's gives one back, while IREE's leaves its result on the device, since its copy to the
host fails on lavapipe.
"""

import statistics
import time
from collections.abc import Callable
from typing import Any

import iree.compiler
import iree.runtime
import numpy as np

import spirel

MODULE = """
func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %y = arith.addf %x, %x : tensor<64xf32>
  return %y : tensor<64xf32>
}
"""
CALLS = 500
ROUNDS = 9


def load_in_iree() -> Callable[[Any], Any]:
    binary = iree.compiler.compile_str(MODULE, target_backends=["vulkan-spirv"])
    context = iree.runtime.SystemContext(config=iree.runtime.Config("vulkan"))
    context.add_vm_module(iree.runtime.VmModule.copy_buffer(context.instance, binary))
    return context.modules.module["main"]


def microseconds(call: Callable[[Any], Any], x: Any) -> float:
    start = time.perf_counter()
    for _ in range(CALLS):
        call(x)
    return (time.perf_counter() - start) / CALLS * 1e6


x = np.arange(64, dtype=np.float32)
contenders = [spirel.load(MODULE, device=0).main, load_in_iree()]
assert (contenders[0](x) == x + x).all()
# In turns, so that other load on the machine hits both alike.
rounds = [[microseconds(call, x) for call in contenders] for _ in range(ROUNDS)]
ours, theirs = map(statistics.median, zip(*rounds, strict=True))
print(f"spirel {ours:.0f} us, IREE {theirs:.0f} us, ratio {ours / theirs:.2f}")
