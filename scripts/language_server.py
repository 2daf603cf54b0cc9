"""As much of a client of rust-analyzer as it takes to ask for completions and errors in one file."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any


class Editor:
    def __init__(self, crate: Path, file: Path, environment: dict[str, str]) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.server = subprocess.Popen(["rust-analyzer"], env=environment, **pipes)
        self.document, self.count = {"uri": file.as_uri()}, 0
        options = {"checkOnSave": False, "cachePriming": {"enable": False}}
        capabilities = {"experimental": {"serverStatusNotification": True}, "textDocument": {"diagnostic": {}}}
        self.ask("initialize", rootUri=crate.as_uri(), capabilities=capabilities, initializationOptions=options)
        self.send(method="initialized", params={})
        while not self.receive().get("params", {}).get("quiescent"):
            pass
        opened = self.document | {"languageId": "rust", "version": 0, "text": file.read_text()}
        self.send(method="textDocument/didOpen", params={"textDocument": opened})

    def send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> dict[str, Any]:
        length = int(self.server.stdout.readline().split()[1])
        self.server.stdout.readline()
        return json.loads(self.server.stdout.read(length))

    def ask(self, method: str, **params: Any) -> Any:
        self.count += 1
        self.send(id=self.count, method=method, params=params)
        while (answer := self.receive()).get("id") != self.count or "method" in answer:
            pass
        is_cancelled = answer.get("error", {}).get("code") in (-32801, -32802)
        return self.ask(method, **params) if is_cancelled else answer["result"]

    def show(self, text: str) -> None:
        self.count += 1
        changed = {"textDocument": self.document | {"version": self.count}, "contentChanges": [{"text": text}]}
        self.send(method="textDocument/didChange", params=changed)

    def completions(self, line: int, column: int) -> set[str]:
        position = {"line": line, "character": column}
        found = self.ask("textDocument/completion", textDocument=self.document, position=position)
        return {re.split(r"\W", item["label"])[0] for item in (found or {"items": []})["items"]}

    def errors(self) -> list[tuple[int, str]]:
        items = self.ask("textDocument/diagnostic", textDocument=self.document)["items"]
        return [(item["range"]["start"]["line"], item["message"]) for item in items if item["severity"] == 1]
