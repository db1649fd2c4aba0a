from aia_shared.framework.load import framework_folder, load_framework, load_thresholds, read_data
from aia_shared.framework.model import LEVELS, Framework, Thresholds, Zone

__all__ = [
    "LEVELS",
    "Framework",
    "Thresholds",
    "Zone",
    "framework_folder",
    "load_framework",
    "load_thresholds",
    "read_data",
]
