import os
import subprocess
import sys

import pytest

# It ends before the library loads, so nothing is sent even if the switch is not set.
AT_IMPORT = """
import os, sys
from pathlib import Path

def stop(event, arguments):
    if event == "import" and arguments[0] == {library!r}:
        print(os.environ.get({switch!r}), flush=True)
        os._exit(0)

sys.addaudithook(stop)
from rejoinder.nlu import encoder, pretrained
{use}
"""


@pytest.mark.parametrize(
    ("library", "switch", "use"),
    [
        ("onnxruntime", "ORT_DISABLE_TELEMETRY", "encoder.Encoder._session.func(None)"),
        ("huggingface_hub", "HF_HUB_DISABLE_TELEMETRY", "pretrained.encoder_files('a/b', Path())"),
    ],
)
def test_telemetry_is_off_before_its_library_loads(library, switch, use):
    code = AT_IMPORT.format(library=library, switch=switch, use=use)
    environment = {name: value for name, value in os.environ.items() if name != switch}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == "1\n"
