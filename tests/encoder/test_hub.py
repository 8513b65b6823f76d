"""Downloads, and the causes of their failure. The hub is a server of our own, on loopback."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

SIZE = 2_500_000
ASKED = []
ANSWERS = {
    "absent": (404, "RepoNotFound", "nor on the hub"),
    "gated": (403, "GatedRepo", "is gated, and you have no access"),
    "forbidden": (403, "", "HTTP 403): you have no access"),
    "moved": (404, "RevisionNotFound", "has no revision"),
    "pickled": (404, "EntryNotFound", "does not have all of"),
    "blocked": (451, "", "answered with HTTP 451"),
}
ASKING = """
import json, sys
from coref_lib.encoder.hub import InputError, encoder_folder

def why(name):
    try:
        encoder_folder(f"a/{name}", "0" * 40)
    except InputError as error:
        return str(error)

print(json.dumps([*map(why, sys.argv[1:])]))
"""


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(bytes(SIZE) if "/whole/" in self.path else b"")

    def do_HEAD(self):
        ASKED.append(self.path)
        if "/whole/" in self.path:
            self.send_response(200)
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", hashlib.sha256(self.path.encode()).hexdigest())
            self.send_header("Content-Length", str(SIZE))
            return self.end_headers()
        status, code, _ = ANSWERS.get(self.path.split("/")[2], ANSWERS["absent"])
        self.send_response(status)
        self.send_header("X-Error-Code", code)
        self.end_headers()

    def log_message(self, *arguments):
        pass


def ask(port, cache, *names):
    variables = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    variables |= {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HOME": str(cache)}
    command = sys.executable, "-c", ASKING, *names
    return subprocess.run(command, env=variables, capture_output=True, text=True)


@contextmanager
def serving():
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


def test_a_first_download_shows_its_size_and_later_uses_leave_the_hub_alone(tmp_path):
    with serving() as port:
        first = ask(port, tmp_path / "first", "whole").stderr
        shutil.copytree(tmp_path / "first/hub", tmp_path / "second/hub")
        ASKED.clear()
        second = ask(port, tmp_path / "second", "whole")
    assert "Downloading a/whole/model.safetensors: 100%" in first and "2.50M/2.50M" in first
    assert (second.stdout, second.stderr, ASKED) == ("[null]\n", "", [])


def test_each_refusal_has_its_own_message(tmp_path):
    with serving() as port:
        said = json.loads(ask(port, tmp_path, *ANSWERS).stdout)
    for message, (*_, wanted) in zip(said, ANSWERS.values(), strict=True):
        assert wanted in message
    assert "cannot be reached over the network" in ask(port, tmp_path, "any").stdout
