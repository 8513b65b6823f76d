"""Cloud Storage and Dataflow on localhost, as far as we use them. A job runs as it is sent.

    python -m tests.clusters.mock_google COMMANDS.json

runs `coref` commands against it, in a process that may reach no other address, and prints what
was submitted.
"""

import base64
import email
import gzip
import io
import json
import os
import re
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

OBJECTS, UPLOADS, JOBS, REFUSED = {}, {}, [], []
TRANSCODED = "transcoded/"  # objects there have Content-Encoding: gzip
NOT_FOUND = 404, {}, {"error": {"code": 404, "message": "no such object"}}


def described(name):
    import google_crc32c

    checksum = google_crc32c.value(OBJECTS[name]).to_bytes(4, "big")
    return {
        **{"name": name, "bucket": "bucket", "generation": "1", "size": str(len(OBJECTS[name]))},
        **{"updated": "2020-01-01T00:00:00.000Z", "crc32c": base64.b64encode(checksum).decode()},
        **({"contentEncoding": "gzip"} if name.startswith(TRANSCODED) else {}),
    }


def run_job(request):
    from apache_beam.portability.api import beam_runner_api_pb2
    from apache_beam.runners.portability.fn_api_runner import FnApiRunner

    options = request["environment"]["sdkPipelineOptions"]["options"]
    graph = OBJECTS[options["pipelineUrl"].removeprefix("gs://bucket/")]
    pipeline = beam_runner_api_pb2.Pipeline.FromString(graph)
    files = {}
    for wheel in (n for n in list(OBJECTS) if request["name"] in n and n.endswith(".whl")):
        with zipfile.ZipFile(io.BytesIO(OBJECTS[wheel])) as archive:
            for name in archive.namelist():
                files[name] = archive.read(name).decode() if name.endswith("METADATA") else ""
    code = b"".join(unpacked(t.spec.payload) for t in pipeline.components.transforms.values())
    JOBS.append(
        {"request": request, "size": len(graph), "files": files, "code": code.decode("latin-1")}
    )
    for environment in pipeline.components.environments.values():
        environment.urn, environment.payload = "beam:env:embedded_python:v1", b""
        del environment.dependencies[:]
    from apache_beam.options.pipeline_options import PipelineOptions

    FnApiRunner().run_via_runner_api(pipeline, PipelineOptions([]))
    return {"id": str(len(JOBS)), "name": request["name"], "currentState": "JOB_STATE_DONE"}


def unpacked(payload):
    """A step's payload with the pickles in it decompressed, so that paths can be searched for."""
    import bz2

    found = re.findall(rb"QlpoO[A-Za-z0-9+/]+=*", payload)
    decompress = lambda text: bz2.BZ2Decompressor().decompress(base64.b64decode(text + b"==="))  # noqa: E731
    return payload + b"".join(decompress(text[: len(text) // 4 * 4]) for text in found)


def upload(query, headers, body):
    if query.get("uploadType") == "multipart":
        boundary = b"\n--" + re.search(r'boundary="?([^"]+)', headers["Content-Type"])[1].encode()
        about, data = (part.partition(b"\n\n")[2] for part in body.split(boundary)[:2])
        OBJECTS[name := json.loads(about)["name"]] = data
        return 200, {}, described(name)
    if "upload_id" not in query:
        UPLOADS[number := str(len(UPLOADS))] = [json.loads(body)["name"], b""]
        return 200, {"Location": f"http://{headers['Host']}/upload/?upload_id={number}"}, {}
    begun = UPLOADS[query["upload_id"]]
    begun[1] += body
    if headers["Content-Range"].endswith("/*"):
        return 308, {"Range": f"bytes=0-{len(begun[1]) - 1}"}, b""
    OBJECTS[begun[0]] = begun[1]
    return 200, {}, described(begun[0])


def batch(headers, body):
    message = email.message_from_bytes(
        f"Content-Type: {headers['Content-Type']}\n\n".encode() + body
    )
    text = ""
    for part in message.get_payload():
        status, _, result = answer(*part.get_payload().split()[:2], {}, b"")
        text += "--b\nContent-Type: application/http\nContent-ID: <1>\n\n"
        text += f"HTTP/1.1 {status} OK\nContent-Type: application/json\n\n{json.dumps(result)}\n"
    return 200, {"Content-Type": "multipart/mixed; boundary=b"}, f"{text}--b--".encode()


def stored_object(method, name, query, headers):
    if name not in OBJECTS:
        return NOT_FOUND
    if method == "DELETE":
        return 200, {}, {"deleted": len(OBJECTS.pop(name))}
    if query.get("alt") != "media":
        return 200, {}, described(name)
    if name.startswith(TRANSCODED):  # whole, whatever range was asked for
        return 200, {}, gzip.decompress(OBJECTS[name])
    first, last = re.findall(r"(\d+)-(\d*)", headers.get("Range", "0-"))[0]
    data = OBJECTS[name][int(first) : int(last) + 1 if last else None]
    place = f"bytes {first}-{int(first) + len(data) - 1}/{len(OBJECTS[name])}"
    return 206 if data else 416, {"Content-Range": place}, data


def listing(query):
    prefix, items, folders = query.get("prefix", ""), [], set()
    for name in sorted(name for name in list(OBJECTS) if name.startswith(prefix)):
        step, slash, _ = name[len(prefix) :].partition("/")
        if slash and "delimiter" in query:
            folders.add(f"{prefix}{step}/")
        else:
            items.append(described(name))
    return {"items": items, "prefixes": sorted(folders)}


def answer(method, url, headers, body):
    path, query = urlsplit(url).path, dict(parse_qsl(urlsplit(url).query))
    if path.endswith("/jobs"):
        return 200, {}, run_job(json.loads(body))
    if "/jobs/" in path:
        return 200, {}, {"id": path.rpartition("/")[2], "currentState": "JOB_STATE_DONE"}
    if path.startswith("/upload/"):
        return upload(query, headers, body)
    if path.startswith("/batch/"):
        return batch(headers, body)
    if copy := re.search(r"/o/(.*)/copyTo/b/bucket/o/(.*)", path):
        OBJECTS[unquote(copy[2])] = OBJECTS[unquote(copy[1])]
        return 200, {}, described(unquote(copy[2]))
    if move := re.search(r"/o/(.*)/moveTo/o/(.*)", path):
        OBJECTS[unquote(move[2])] = OBJECTS.pop(unquote(move[1]))
        return 200, {}, described(unquote(move[2]))
    if "/o/" in path:
        return stored_object(method, unquote(path.partition("/o/")[2]), query, headers)
    return 200, {}, listing(query) if path.endswith("/o") else {"name": "bucket"}


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers, result = answer(self.command, self.path, self.headers, body)
        data = result if isinstance(result, bytes) else json.dumps(result).encode()
        self.send_response(status)
        headers = {"Content-Type": "application/json", "Content-Length": len(data)} | headers
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_DELETE = respond

    def log_message(self, *arguments):
        pass


def only_loopback(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        host = arguments[1][0] if event == "socket.connect" else arguments[0]
        if host not in ("localhost", "127.0.0.1", "::1"):
            REFUSED.append(host)
            raise PermissionError(f"the test may not reach {host}")


def main():
    plan = json.loads(Path(sys.argv[1]).read_text())
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://localhost:{server.server_port}"
    os.environ.update(NO_GCE_CHECK="true", STORAGE_EMULATOR_HOST=address, PIP_NO_INDEX="1")
    sys.addaudithook(only_loopback)
    os.chdir(Path(sys.argv[1]).parent)
    from coref_pipelines.cli.main import execute

    OBJECTS.update({name: Path(path).read_bytes() for name, path in plan["objects"].items()})
    ran = []
    for command in plan["commands"]:
        JOBS.clear()
        status = execute([*command, "--dataflow_endpoint", address, "--no_auth"])
        ran.append({"status": status, "jobs": list(JOBS)})
    for name in plan["downloads"]:
        Path(name).write_bytes(OBJECTS.get(name, b""))
    Path("report.json").write_text(json.dumps({"ran": ran, "refused": REFUSED}))


if __name__ == "__main__":
    main()
