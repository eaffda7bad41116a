"""Scoria, a Vulkan driver that runs on the CPU.

Set `VK_DRIVER_FILES` to `str(scoria.manifest())` before anything in the process uses Vulkan.
"""

from pathlib import Path

__all__ = ["manifest"]


def manifest() -> Path:
    """The absolute path of the manifest that leads the Vulkan loader to this package's driver."""
    return Path(__file__).absolute().parent / "share/vulkan/icd.d/scoria_icd.json"
