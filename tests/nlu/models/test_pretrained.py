import os
import re
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from rejoinder.kb.spec.schema import LanguageSpec, QuestionsSpec

FETCH = """
import sys, time
from pathlib import Path
from rejoinder.nlu.models.pretrained import InputError, encoder_files

time.sleep = lambda _: None  # between its tries
try:
    encoder_files(sys.argv[1], Path())
except InputError as error:
    print(error)
"""
# It ends before the library loads, so nothing is sent even if the switch is not set.
AT_IMPORT = """
import os, sys
from pathlib import Path

def stop(event, arguments):
    if event == "import" and arguments[0] == {library!r}:
        print(os.environ.get({switch!r}), flush=True)
        os._exit(0)

sys.addaudithook(stop)
from rejoinder.nlu.models import encoder, pretrained
{use}
"""


@pytest.mark.parametrize(
    ("library", "switch", "use"),
    [
        ("onnxruntime", "ORT_DISABLE_TELEMETRY", "encoder.session_of(b'')"),
        ("huggingface_hub", "HF_HUB_DISABLE_TELEMETRY", "pretrained.encoder_files('a/b', Path())"),
    ],
)
def test_telemetry_is_off_before_its_library_loads(library, switch, use):
    code = AT_IMPORT.format(library=library, switch=switch, use=use)
    environment = {name: value for name, value in os.environ.items() if name != switch}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == "1\n"


class Hub(BaseHTTPRequestHandler):
    """Hugging Face, or a proxy before it, having a bad day."""

    def do_HEAD(self):
        self.server.asked.append(self.path)
        self.send_response(self.server.status)
        for name, value in {"ETag": "e", "Content-Length": "99", **self.server.headers}.items():
            self.send_header(name, value)
        self.end_headers()

    do_GET = do_CONNECT = do_HEAD  # a download breaks off before its first byte


@pytest.mark.parametrize(
    ("name", "status", "headers", "as_proxy", "said"),
    [
        ("some/modle", 401, {"X-Error-Code": "RepoNotFound"}, False, "neither a folder nor a model"),
        ("some/model", 404, {"X-Error-Code": "EntryNotFound"}, False, "has no some/model with config.json"),
        (LanguageSpec().encoder, 200, {"X-Repo-Commit": "a" * 40}, False, "cannot be downloaded"),
        (QuestionsSpec().reader, 403, {}, False, "cannot be downloaded"),
        ("some/model", 403, {}, True, "any proxy"),
    ],
)
def test_a_download_that_fails_says_why(tmp_path, name, status, headers, as_proxy, said):
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.status, hub.headers, hub.asked = status, headers, []
        Thread(target=hub.serve_forever, args=[0.02]).start()
        address = f"127.0.0.1:{hub.server_port}"
        environment = {n: v for n, v in os.environ.items() if not re.search("(?i)^HF_|_proxy$", n)}
        environment |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://{address}"}
        if as_proxy:
            environment |= {"HF_ENDPOINT": f"https://{address}", "https_proxy": f"http://{address}"}
        command = [sys.executable, "-c", FETCH, name]
        printed = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True).stdout
        hub.shutdown()
    assert said in printed and printed.count("\n") == 1 and hub.asked
    if not name.startswith("some/"):
        assert all(re.search("/resolve/[0-9a-f]{40}/", path) for path in hub.asked)
