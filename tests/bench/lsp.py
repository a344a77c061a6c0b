"""A small LSP client that times each answer."""

import json
import time
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

from measure import Bench, Wrong


class Client:
    def __init__(self, bench: Bench, project: Path) -> None:
        self.server = Popen([bench.binary, "lsp"], cwd=project, stdin=PIPE, stdout=PIPE)
        self.last_id = 0
        # By id: each answer that nobody has taken yet, and when its last byte came.
        self.answers: dict[int, tuple[Any, float]] = {}
        self.request("initialize", {"rootUri": project.as_uri(), "capabilities": {}})
        self.notify("initialized", {})

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.server.kill()
        self.server.wait()

    def send(self, message: dict[str, Any]) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def notify(self, method: str, params: Any) -> None:
        self.send({"method": method, "params": params})

    def ask(self, method: str, params: Any) -> int:
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        return self.last_id

    def receive(self) -> None:
        assert self.server.stdout
        header = self.server.stdout.readline()
        if not header:
            raise Wrong("the language server has ended")
        self.server.stdout.readline()
        body = self.server.stdout.read(int(header.split(b":")[1]))
        arrived, message = time.perf_counter(), json.loads(body)
        if "method" not in message:
            self.answers[message["id"]] = message, arrived
        elif "id" in message:
            self.send({"id": message["id"], "result": None})

    def take(self, request: int) -> tuple[Any, float]:
        while request not in self.answers:
            self.receive()
        answer, arrived = self.answers.pop(request)
        if "error" in answer:
            raise Wrong(answer["error"]["message"])
        return answer["result"], arrived

    def request(self, method: str, params: Any) -> tuple[Any, float]:
        """The result, and the seconds until it came."""
        start = time.perf_counter()
        result, arrived = self.take(self.ask(method, params))
        return result, arrived - start
