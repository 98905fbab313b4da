"""The Python sources of real nvidia-cudnn-frontend releases, downloaded once. Never edit them."""

import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import platformdirs

DOWNLOADS = platformdirs.user_cache_path("lockstep-tests")


def cudnn_frontend(version):
    root = DOWNLOADS / f"cudnn-frontend-{version}"
    if root.exists():
        return root
    DOWNLOADS.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=DOWNLOADS) as scratch:
        download = ["download", "-q", "--no-deps", "--only-binary=:all:", "-d", scratch]
        wanted = ["--platform=manylinux_2_28_x86_64", f"nvidia-cudnn-frontend=={version}"]
        subprocess.run([sys.executable, "-m", "pip", *download, *wanted], check=True)
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            sources = [name for name in wheel.namelist() if name.endswith(".py")]
            wheel.extractall(Path(scratch, "sources"), sources)
        with suppress(OSError):  # Another test process may have got there first.
            Path(scratch, "sources").rename(root)
    return root
