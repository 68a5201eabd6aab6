"""What is released has to keep working, so `surface.txt` may gain lines but lose none.

`UPDATE_API=1 pytest` rewrites it.
"""

import inspect
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import spirel

SNAPSHOT = Path(__file__).with_name("surface.txt")
PROTOCOLS = {"__array__", "__bytes__", "__call__", "__dlpack__", "__dlpack_device__", "__getattr__"}


def parameters(name: str, function: Any) -> Iterator[str]:
    """A line for each, so that a new keyword is only a new line."""
    yield f"{name}()"
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        place = "keyword" if parameter.kind == parameter.KEYWORD_ONLY else position
        yield f"{name}({place}: {parameter.replace(annotation=parameter.empty)})"


def surface() -> Iterator[str]:
    for name in spirel.__all__:
        item = getattr(spirel, name)
        assert item.__doc__, f"{name} has no docstring"
        if not isinstance(item, type):
            yield from parameters(name, item)
            continue
        yield f"class {name}({item.__base__.__name__ if item.__base__ else ''})"
        for member in vars(item).keys() | inspect.get_annotations(item).keys():
            if member in PROTOCOLS or not member.startswith("_"):
                yield f"{name}.{member}"


def test_the_public_api_is_that_of_the_snapshot() -> None:
    lines = sorted(surface())
    if "UPDATE_API" in os.environ:
        SNAPSHOT.write_text("".join(f"{line}\n" for line in lines))
    assert lines == SNAPSHOT.read_text().splitlines()
