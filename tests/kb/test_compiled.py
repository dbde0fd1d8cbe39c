import os
import subprocess
import sys

import pytest

LOOKUP = """from rejoinder.kb import domain, search
print(len(search.find(domain.load_domain("movies"), [])))"""


def test_two_processes_compile_a_kernel_once(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_DEBUG_CACHE": "1"}
    both = [
        subprocess.Popen([sys.executable, "-c", LOOKUP], env=environment, stdout=subprocess.PIPE, text=True)
        for _ in range(2)
    ]
    said = [process.communicate()[0] for process in both]
    assert sorted("data saved" in text for text in said) == [False, True]
    assert all(text.endswith("\n1500\n") for text in said)


@pytest.mark.parametrize("hook", ["_no_executable", "_kernel_library"])
def test_plain_numba_takes_over_from_a_hook_that_fails(tmp_path, hook):
    broken = f"from rejoinder.kb import numba_hooks; numba_hooks.{hook} = lambda *_: None.gone\n{LOOKUP}"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", broken], env=environment, capture_output=True, text=True)
    assert done.stdout == "1500\n" and "Numba is not known" in done.stderr
