"""With this folder on PYTHONPATH, every `rea` process gets the stand-in models."""

import os
import sys
from importlib.util import spec_from_file_location
from pathlib import Path


class StandIns:
    @staticmethod
    def find_spec(name, _path, _target=None):
        if name == "rea_worker.models.stock":
            return spec_from_file_location(name, Path(__file__).parents[1] / "stand_ins.py")
        return None


sys.meta_path.insert(0, StandIns)
os.nice = lambda _: 0  # Workers would starve beside the other tests.
