"""Times one call of a small loaded program from Python: spirel, and IREE on the same driver.

It needs the packages spirel, iree-base-compiler and iree-base-runtime. Each call takes a NumPy
array and gives one back.
"""

import statistics
import time
from collections.abc import Callable
from typing import Any

import iree.compiler
import iree.runtime
import numpy as np
from iree.runtime import BufferUsage, HalFence, MemoryType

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
    main = context.modules.module["main"]
    device = context.config.device

    def call(x: Any) -> Any:
        # `to_host` fails on lavapipe, where it imports memory that is not aligned. This is what it
        # does on a device that imports none.
        result = main(x)._buffer_view.get_buffer()
        staging = device.allocator.allocate_buffer(
            memory_type=int(MemoryType.HOST_LOCAL | MemoryType.DEVICE_VISIBLE),
            allowed_usage=int(BufferUsage.TRANSFER_TARGET | BufferUsage.MAPPING_SCOPED),
            allocation_size=x.nbytes,
        )
        semaphore = device.create_semaphore(0)
        started, copied = (HalFence.create_at(semaphore, value) for value in (0, 1))
        device.queue_copy(result, staging, wait_semaphores=started, signal_semaphores=copied)
        copied.wait()
        return staging.map().asarray(x.shape, x.dtype)

    return call


def microseconds(call: Callable[[Any], Any], x: Any) -> float:
    start = time.perf_counter()
    for _ in range(CALLS):
        call(x)
    return (time.perf_counter() - start) / CALLS * 1e6


x = np.arange(64, dtype=np.float32)
contenders: list[Callable[[Any], Any]] = [spirel.load(MODULE, device=0).main, load_in_iree()]
assert all((call(x) == x + x).all() for call in contenders)
# In turns, so that other load on the machine hits both alike.
rounds = [[microseconds(call, x) for call in contenders] for _ in range(ROUNDS)]
ours, theirs = map(statistics.median, zip(*rounds, strict=True))
print(f"spirel {ours:.0f} us, IREE {theirs:.0f} us, ratio {ours / theirs:.2f}")
