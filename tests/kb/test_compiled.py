import os
import subprocess
import sys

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
