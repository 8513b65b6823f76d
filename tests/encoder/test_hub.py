"""A download that fails names its cause. The hub is a server of our own, on loopback."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

ANSWERS = {
    "absent": (404, "RepoNotFound", "is not on the hub"),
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
        encoder_folder(f"a/{name}")
    except InputError as error:
        return str(error)

print(json.dumps([*map(why, sys.argv[1:])]))
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        status, code, _ = ANSWERS[self.path.split("/")[2]]
        self.send_response(status)
        self.send_header("X-Error-Code", code)
        self.end_headers()

    def log_message(self, *arguments):
        pass


def causes(port, cache, *names):
    variables = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    variables |= {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HOME": str(cache)}
    command = sys.executable, "-c", ASKING, *names
    return json.loads(subprocess.run(command, env=variables, capture_output=True).stdout)


def test_each_refusal_has_its_own_message(accurate_extra, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        said = causes(server.server_port, tmp_path, *ANSWERS)
        server.shutdown()
    for message, (*_, wanted) in zip(said, ANSWERS.values(), strict=True):
        assert wanted in message
    assert "cannot be reached over the network" in causes(server.server_port, tmp_path, "any")[0]
