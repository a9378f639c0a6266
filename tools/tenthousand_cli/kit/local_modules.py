"""Let a bot import the files beside it, even if another bot has files with the same names."""

import pkgutil
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import ClassVar


class LocalModules:
    _current: ClassVar["LocalModules | None"] = None

    def __init__(self, folder: Path) -> None:
        self._folder = str(folder)
        self._inactive: dict[str, ModuleType] = {}
        self._names = {module.name for module in pkgutil.iter_modules([self._folder])}
        self._names |= {path.parent.name for path in folder.glob("*/*.py")}

    def activate(self) -> None:
        if LocalModules._current is self:
            return
        if LocalModules._current is not None:
            LocalModules._current._deactivate()
        LocalModules._current = self
        sys.path.insert(0, self._folder)
        sys.modules.update(self._inactive)

    def _deactivate(self) -> None:
        sys.path.remove(self._folder)
        named = [name for name in sys.modules if name.partition(".")[0] in self._names]
        self._inactive = {name: sys.modules[name] for name in named if self._holds(name)}
        for name in self._inactive:
            del sys.modules[name]

    def _holds(self, name: str) -> bool:
        module = sys.modules[name]
        places = [getattr(module, "__file__", None), *getattr(module, "__path__", ())]
        mine = str(Path(self._folder, name.partition(".")[0]))
        return any(place and place.startswith(mine) for place in places)


modules_in = cache(LocalModules)
