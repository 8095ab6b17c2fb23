"""As much of the Hugging Face hub as a download needs, on loopback. It serves folders as models."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_COMMIT = "a" * 40


class StandInHub(ThreadingHTTPServer):
    def __init__(self, folders):
        """By the models' names."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.folders, self.requests = f"http://127.0.0.1:{self.server_port}", folders, []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def content(self, path):
        name, _, file = path.removeprefix("/api/models").removeprefix("/").partition("/resolve/main/")
        if (folder := self.folders.get(name)) is None:
            return None
        if file:
            return (folder / file).read_bytes()
        files = [{"rfilename": path.name} for path in sorted(folder.iterdir())]
        return json.dumps({"id": name, "sha": _COMMIT, "siblings": files}).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        body = self.server.content(self.path)
        self.send_response(404 if body is None else 200)
        if body is None:
            self.send_header("X-Error-Code", "RepoNotFound")
        self.send_header("Content-Length", str(len(body := body or b"")))
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("X-Repo-Commit", _COMMIT)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass
