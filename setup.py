"""Builds the Python package, with a copy of libwindrow inside it."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from pybind11.setup_helpers import Pybind11Extension
from setuptools import setup
from setuptools.command.build_ext import build_ext

CHECKOUT = Path(__file__).resolve().parent
VERSION = re.findall(r"project\(windrow VERSION (\S+)", (CHECKOUT / "CMakeLists.txt").read_text())[0]
LIBRARY = f"libwindrow.so.{VERSION.rpartition('.')[0]}"


class BuildWithLibrary(build_ext):
    def run(self) -> None:
        # A build that is there already saves minutes.
        build = Path(os.environ.get("WINDROW_BUILD", CHECKOUT / "build")).resolve()
        if not (build / "cmake_install.cmake").exists():
            subprocess.run(["cmake", "-S", CHECKOUT, "-B", build,
                            *shlex.split(os.environ.get("CMAKE_ARGS", ""))],
                           check=True)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
        subprocess.run(["cmake", "--build", build, "--target", "library", "--parallel", jobs], check=True)
        self.library_dirs.append(str(build / "lib"))
        super().run()
        shutil.copy(build / "lib" / LIBRARY, Path(self.get_ext_fullpath("windrow._native")).parent)


setup(version=VERSION, cmdclass={"build_ext": BuildWithLibrary},
      options={"build": {"build_base": "build/python"}},
      ext_modules=[Pybind11Extension(
          "windrow._native", ["python/native.cpp"], cxx_std=20, include_dirs=["include"],
          libraries=["windrow"],
          depends=[str(header.relative_to(CHECKOUT)) for header in CHECKOUT.glob("include/windrow/*.h")],
          runtime_library_dirs=["$ORIGIN"])])
