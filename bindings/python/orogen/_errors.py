"""The exceptions."""

import re


class Error(Exception):
    """Any failure of Orogen's."""


class SettingError(Error, ValueError):
    """An argument is unknown or out of range."""


class DataError(Error, OSError):
    """A file cannot be read or written, or is damaged."""


class DeviceError(Error, RuntimeError):
    """There is no usable Vulkan device, or it failed."""


def error(kind: str, message: str) -> Error:
    """The exception for a failure of the native part, with its flags spelt as keywords."""
    message = re.sub(r"(?<![^\s'])--([a-z][a-z-]*)", lambda flag: flag[1].replace("-", "_"), message)
    kinds: dict[str, type[Error]] = {"setting": SettingError, "device": DeviceError, "data": DataError}
    return kinds[kind](message)
