"""Makes compiles faster. An image has this package as `_imgbuild`, and imports it at start-up if it has a cache."""

from __future__ import annotations

import sys
from types import ModuleType

TYPE_CHECKING = False  # Importing typing would slow every start of Python.
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec


class SetuptoolsWatcher:
    """An import hook that adds the look-ahead to setuptools' build_ext, in the programs that import it."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != "setuptools.command.build_ext":
            return None
        from importlib.util import find_spec

        from . import look_ahead

        sys.meta_path.remove(self)
        spec = find_spec(name)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_patch(module: ModuleType) -> None:
                execute(module)
                look_ahead.add_to(module.build_ext)

            spec.loader.exec_module = execute_and_patch  # type: ignore[method-assign]
        return spec


sys.meta_path.insert(0, SetuptoolsWatcher())
