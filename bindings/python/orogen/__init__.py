"""Pictures, depths and queries from any DEM. Lengths are metres: x east, y up, z south."""

from ._errors import DataError, DeviceError, Error, SettingError
from ._renderer import Frame, Renderer
from ._settings import Setting
from ._terrain import Hits, Terrain

__all__ = [
    "DataError",
    "DeviceError",
    "Error",
    "Frame",
    "Hits",
    "Renderer",
    "Setting",
    "SettingError",
    "Terrain",
]
