"""The kernels in unfriendly processes. Each fresh cache costs a compilation."""

import json
import multiprocessing
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from made_up import graded_signs
from numpy.testing import assert_allclose, assert_array_equal

import evodx

TESTS = Path(__file__).parent
FIT = """
import json
from made_up import graded_signs
from evodx import MemeticClassifier
from evodx.engine.kernel_cache import is_compiled
X, y = graded_signs(100)
cached = is_compiled()
model = MemeticClassifier(n_generations=3, random_state=0).fit(X, y)
print(json.dumps([cached, model.predict_proba(X).tolist()]))
"""
CROWDED = """
import resource
from concurrent.futures import ThreadPoolExecutor
from evodx.engine.trainer import compile_kernels, run_blocks
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
list(ThreadPoolExecutor(3).map(lambda _: compile_kernels(), range(3)))
assert len(run_blocks.overloads) == 1
"""


def start(*arguments, path=None, **variables):
    paths = os.pathsep.join(map(str, filter(None, [path, TESTS])))
    environment = os.environ | {"PYTHONPATH": paths} | {k: str(v) for k, v in variables.items()}
    return subprocess.Popen(
        [sys.executable, *arguments], env=environment, stdout=subprocess.PIPE, text=True
    )


def finish(process):
    output, _ = process.communicate()
    assert process.returncode == 0, output
    return output


def fit_result(process):
    cached, probabilities = json.loads(finish(process))
    return cached, np.array(probabilities)


@pytest.fixture(scope="module")
def expected():
    X, y = graded_signs(100)
    return evodx.MemeticClassifier(n_generations=3, random_state=0).fit(X, y).predict_proba(X)


@pytest.fixture
def package(tmp_path):
    """A copy of the package, to alter."""
    ignore = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(Path(evodx.__file__).parent, tmp_path / "site" / "evodx", ignore=ignore)


@pytest.mark.skipif(os.name != "posix", reason="needs resource limits")
def test_two_first_runs_at_once_then_an_upgrade_then_damage(package, tmp_path, expected):
    def run(program=FIT):
        return start("-c", program, path=package.parent, NUMBA_CACHE_DIR=tmp_path / "cache")

    for process in [run(), run()]:
        assert_array_equal(fit_result(process)[1], expected)
    cached, probabilities = fit_result(run())
    assert cached
    assert_array_equal(probabilities, expected)

    # A change in a callee's file, which Numba's own cache would not notice.
    passes = package / "engine" / "passes.py"
    passes.write_text(passes.read_text().replace("error * slope", "0.5 * error * slope"))
    cached, probabilities = fit_result(run())
    assert not cached and not np.allclose(probabilities, expected, atol=1e-3)

    # A power cut has damaged the cache, the disk is full, and three threads start at once.
    for kernel in (tmp_path / "cache").rglob("*.nbc"):
        kernel.write_bytes(kernel.read_bytes()[:100])
    assert_array_equal(fit_result(run(CROWDED + FIT))[1], probabilities)


def test_a_generic_processor_with_nowhere_to_write(package, tmp_path, expected):
    # Files where the folders should be stop even root, whom permissions do not.
    for blocked in (package / "engine" / "__pycache__", home := tmp_path / "home"):
        blocked.touch()
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], home)
    process = start("-c", FIT, path=package.parent, NUMBA_CPU_NAME="generic", **places)
    assert_allclose(fit_result(process)[1], expected, atol=1e-4)
    assert not list(tmp_path.rglob("*.nbc"))


OUT_OF_RANGE = """
import numba, numpy as np, pytest
from evodx.engine.lanes import LANES, load, store
move = numba.njit(lambda vectors, index: store(vectors, 0, load(vectors, index)))
vectors = np.zeros((3, LANES), np.float32)
move(vectors, 2)
for index in (3, -1):
    with pytest.raises(IndexError):
        move(vectors, index)
"""


def test_the_kernel_tests_pass_with_bounds_checking(tmp_path):
    checked = {"NUMBA_BOUNDSCHECK": 1, "NUMBA_CACHE_DIR": tmp_path}
    kernel_tests = TESTS / "engine" / "test_kernels.py"
    suite = start("-m", "pytest", "-p", "no:cacheprovider", kernel_tests, **checked)
    finish(start("-c", OUT_OF_RANGE, **checked))
    finish(suite)


def fit_on_threads(_=None):
    X, y = graded_signs(600)
    return evodx.EvoClassifier(random_state=0, n_jobs=2).fit(X, y).predict_proba(X)


def test_several_fits_at_once():
    alone = fit_on_threads()
    with ThreadPoolExecutor(4) as pool:
        for probabilities in pool.map(fit_on_threads, range(4)):
            assert_array_equal(probabilities, alone)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fit_after_fork():
    before = fit_on_threads()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(fit_on_threads).get(timeout=120), before)
