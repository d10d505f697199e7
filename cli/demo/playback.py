"""A Messages endpoint on loopback that gives the recorded replies, in order, to the roles they were for."""

import json
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

REPLIES = Path(__file__).with_name("replies.json")
OFF_SCRIPT = "The demo's run left the path that was recorded, so there is no reply to play. Set a model key."


@contextmanager
def playback() -> Iterator[dict[str, str]]:
    """The variables that point Datamill here."""
    replies, key = json.loads(REPLIES.read_text(encoding="utf-8")), secrets.token_hex()

    def answer(request: dict[str, Any]) -> tuple[int, dict[str, Any]]:
        asked = request["messages"][-1]["content"][-1]["text"]
        if not replies or not asked.startswith(f"Role: {replies[0]['role']}\n"):
            return 400, {"type": "error", "error": {"type": "invalid_request_error", "message": OFF_SCRIPT}}
        message = {"id": "recorded", "type": "message", "role": "assistant", "model": request["model"]}
        content = [{"type": "text", "text": replies.pop(0)["text"]}]
        nothing = {"input_tokens": 0, "output_tokens": 0}
        return 200, message | {"content": content, "stop_reason": "end_turn", "usage": nothing}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            if self.headers["Authorization"] != f"Bearer {key}":
                self.send_error(401)
                return
            status, reply = answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, format: str, *arguments: Any) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            address = f"http://127.0.0.1:{server.server_port}"
            yield {"ANTHROPIC_API_KEY": key, "ANTHROPIC_BASE_URL": address, "no_proxy": "127.0.0.1"}
        finally:
            server.shutdown()
