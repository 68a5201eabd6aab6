import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import spirel

MODULE = """
func.func @square(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = arith.mulf %x, %x : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}
func.func @add(%x: memref<?x?xf32>, %sum: memref<?x?xf32>) {
  linalg.add ins(%sum, %x : memref<?x?xf32>, memref<?x?xf32>) outs(%sum : memref<?x?xf32>)
  return
}
func.func @store_then_load(%a: memref<f32>, %b: memref<f32>, %x: f32) -> f32 {
  memref.store %x, %a[] : memref<f32>
  %y = memref.load %b[] : memref<f32>
  return %y : f32
}
func.func @echo(%n: i64, %x: f64, %truth: i1, %z: tensor<2xcomplex<f32>>)
    -> (i64, f64, i1, tensor<2xcomplex<f32>>) {
  vector.print %n : i64
  cf.assert %truth, "it is false"
  return %n, %x, %truth, %z : i64, f64, i1, tensor<2xcomplex<f32>>
}
func.func @count(%data: memref<64xi32>, %steps: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %step = %c0 to %steps step %c1 {
    linalg.add ins(%data, %data : memref<64xi32>, memref<64xi32>) outs(%data : memref<64xi32>)
  }
  return
}
"""

Z = np.array([1 + 2j, 3 + 4j], dtype=np.complex64)


@pytest.fixture
def program(device: int | str) -> spirel.Program:
    return spirel.load(MODULE, device)


def numbers(rows: int = 4, columns: int = 6) -> Any:
    return np.arange(rows * columns, dtype=np.float32).reshape(rows, columns)


class OnlyDlpack:
    def __init__(self, array: Any) -> None:
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


LAYOUTS = {
    "packed": lambda x: x,
    "transposed": lambda x: x.T,
    "reversed with gaps": lambda x: x[::-1, ::2],
    "big-endian": lambda x: x.astype(">f4"),
    "empty": lambda x: x[:0],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("rows", [4, 1000])
def test_a_tensor_of_any_layout_is_left_alone(
    program: spirel.Program, layout: str, rows: int
) -> None:
    x = LAYOUTS[layout](numbers(rows))
    before = x.copy()
    assert_array_equal(program.square(x), before * before)
    assert_array_equal(x, before)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_memref_of_any_layout_is_updated(program: spirel.Program, layout: str) -> None:
    total = LAYOUTS[layout](numbers())
    expected = total + 1
    # A broadcast is read-only, which is no matter for what is only read.
    assert program.add(np.broadcast_to(np.float32(1), total.shape), total) is None
    assert_array_equal(total, expected)


def test_one_array_given_twice_is_one_buffer(program: spirel.Program) -> None:
    cell = np.zeros((), np.float32)
    assert program.store_then_load(cell, cell, 2.5) == 2.5
    assert cell == 2.5


def test_numbers_go_in_and_come_out(
    program: spirel.Program, capsys: pytest.CaptureFixture[str]
) -> None:
    for n, x, truth in [(-(2**62), 0.1, True), (np.int64(7), np.array(np.inf), np.True_)]:
        results = program.echo(n, x, truth, Z)
        assert [result.item() for result in results[:3]] == [n, x, True]
        assert_array_equal(results[3], [[1, 2], [3, 4]])
        assert capsys.readouterr().out == f"{n}\n"


def test_arrays_stay_on_the_device(program: spirel.Program, device: int | str) -> None:
    x = spirel.upload(numbers(2, 2), device)
    y = program.square(x, to_host=False)
    assert (type(y), y.shape, y.dtype) == (spirel.DeviceArray, (2, 2), np.float32)
    program.add(y, x)
    assert_array_equal(np.asarray(x), [[0, 2], [6, 12]])
    assert_array_equal(y.numpy(), [[0, 1], [4, 9]])


def test_dlpack_works_both_ways(program: spirel.Program) -> None:
    y = program.square(OnlyDlpack(numbers().T), to_host=False)
    assert_array_equal(np.from_dlpack(y), numbers().T ** 2)


def read_only() -> Any:
    array = numbers()
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("name", "arguments", "complaint"),
    [
        ("square", [], "takes 1 arguments, but was given 0"),
        ("square", [numbers().astype(np.float64)], "but was given an array of float64"),
        ("square", [numbers()[0]], "with shape [6]"),
        ("square", [1.5], "but was given `1.5`"),
        ("square", [[[1.0]]], "cannot be this list"),
        ("square", [None], "cannot be this NoneType"),
        ("square", [np.array([["x"]])], "cannot hold <U1"),
        ("square", [np.array([[None]])], "cannot hold object"),
        ("echo", [2**64, 0.0, True, Z], "takes an integer in its range"),
        ("echo", [1.0, 0.0, True, Z], "takes an integer in its range"),
        ("add", [numbers(), read_only()], "argument 1 of @add is written to, but is read-only"),
    ],
)
def test_wrong_arguments_are_named(
    program: spirel.Program, name: str, arguments: list[object], complaint: str
) -> None:
    with pytest.raises(spirel.Error) as raised:
        getattr(program, name)(*arguments)
    assert raised.value.kind == "argument"
    assert complaint in raised.value.message


def test_a_failed_assertion_has_its_line(program: spirel.Program) -> None:
    with pytest.raises(spirel.Error, match="it is false") as raised:
        program.echo(0, 0.0, False, Z)
    assert raised.value.kind == "execution"
    assert raised.value.location is not None
    assert "cf.assert" in MODULE.splitlines()[raised.value.location.line - 1]


def test_a_missing_function_is_a_missing_attribute(program: spirel.Program) -> None:
    assert "square" in dir(program)
    assert not hasattr(program, "cube")


def test_threads_share_a_program(program: spirel.Program) -> None:
    inputs = [numbers() + k for k in range(64)]
    with ThreadPoolExecutor(4) as pool:
        for x, y in zip(inputs, pool.map(program.square, inputs), strict=True):
            assert_array_equal(y, x * x)


@pytest.mark.skipif(sys.platform == "win32", reason="it signals a thread")
def test_ctrl_c_stops_a_call_and_the_program_still_works(program: spirel.Program) -> None:
    # A shell starts a background job with Ctrl-C ignored, and Python then sets no handler.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread can only run if the call has let go of the interpreter lock.
    press = threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        press.start()
        program.count(np.zeros(64, np.int32), 2**62)
    data = np.ones(64, np.int32)
    program.count(data, 3)
    assert_array_equal(data, 8)
