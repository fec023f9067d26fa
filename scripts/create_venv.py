"""Create `.venv` with PyBullet in it, without a compiler. `make` runs this first.

PyPI has PyBullet wheels for few platforms. On the others, conda-forge's Python and PyBullet go
in `.venv/conda`, and `.venv` is an ordinary virtual environment on top of them.

This runs before anything is installed, and perhaps on a Python too old for stacko itself.
"""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

VENV = Path(__file__).resolve().parent.parent / ".venv"
WINDOWS = os.name == "nt"
PYTHON = VENV / ("Scripts/python.exe" if WINDOWS else "bin/python")
PIP_INSTALL = [str(PYTHON), "-m", "pip", "install", "--quiet", "--only-binary=:all:"]

PYBULLET = "pybullet>=3.2.5,!=3.2.6"  # as in pyproject.toml
CONDA_PACKAGES = ["python>=3.11,<3.14", "pybullet>=3.2.5"]  # as in environment.yml


def main() -> None:
    if PYTHON.exists():
        if not install_wheel():
            sys.exit(f"{VENV} has no PyBullet, and pip found no wheel. Delete it and try again.")
        return
    if VENV.exists():
        sys.exit(f"{VENV} has no working Python. Delete it and try again.")
    try:
        create()
    except BaseException as error:
        shutil.rmtree(VENV, ignore_errors=True)  # so that the next try starts afresh
        sys.exit(f"Could not create {VENV}: {str(error) or type(error).__name__}")


def create() -> None:
    subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
    if sys.version_info >= (3, 11) and install_wheel():
        return
    print("pip found no PyBullet wheel to use here. Getting conda-forge's build.", file=sys.stderr)
    # Windows cannot delete a library that is loaded, so the folder is removed only if it can be.
    scratch = tempfile.mkdtemp()
    try:
        subprocess.run([*PIP_INSTALL, "--target", scratch, "py-rattler>=0.9"], check=True)
        shutil.rmtree(VENV)
        sys.path.insert(0, scratch)
        asyncio.run(install_from_conda_forge(VENV / "conda"))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    python = VENV / "conda" / ("python.exe" if WINDOWS else "bin/python")
    subprocess.run([python, "-m", "venv", "--system-site-packages", VENV], check=True)


def install_wheel() -> bool:
    """Whether PyBullet is now there. One that was already installed counts."""
    return not subprocess.run([*PIP_INSTALL, "--no-deps", PYBULLET], capture_output=True).returncode


async def install_from_conda_forge(prefix: Path) -> None:
    import rattler

    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], CONDA_PACKAGES, virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    main()
