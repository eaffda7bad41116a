"""Becomes the `scoria` command that this package holds."""

import os
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    os.execv(Path(__file__).parent / "bin/scoria", ["scoria", *sys.argv[1:]])


if __name__ == "__main__":
    main()
