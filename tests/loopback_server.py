"""An OpenAI-compatible server on loopback that answers the project's prompts, and misbehaves on request.

with LoopbackServer(vocabulary={7: " cat"}, faults=random_faults(0.3)) as server:
    ...  # point `url` at server.url, and then look at server.calls
"""

import email
import hashlib
import itertools
import json
import random
import re
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import strict_providers

# Those of tiny_models, which takes seconds to import.
WORDS = """a the is in on of and dream symbol joke costume party cat dog fish cow moon beach snow hat boat
tree rain lunch late again lost found happy tired big small red blue holiday office boss ticket wrong maybe"""

# Faults that are an HTTP error: its status, and the fields of its body.
ERRORS = {
    "rate_limit": (429, {"code": "rate_limit_exceeded"}),
    "server_error": (500, {"type": "server_error"}),
    "quota": (429, {"type": "insufficient_quota", "code": "credit_balance_exhausted"}),
    "bad_key": (401, {"code": "invalid_api_key"}),
    "unknown_model": (404, {"code": "model_not_found"}),
    "blocked": (400, {"code": "content_policy_violation"}),
    "flagged": (400, {"code": "invalid_prompt"}),
    "bad_picture": (400, {"code": "image_parse_error"}),
    "refused_bias": (400, {"code": "unsupported_parameter", "param": "logit_bias"}),
}
# Faults that leave the client without an answer, though another try may bring one.
PASSING = ("rate_limit", "server_error", "timeout", "hang_up", "not_json", "no_choices")
# Faults in a finished answer. There are also "filtered", "all_reasoning", "no_usage", "echo_key",
# "abort" and "error".
POOR = ("cut_off", "refusal", "apology", "loop", "short")


@dataclass
class Call:
    """A chat request as it was received."""

    body: dict
    authorization: str | None
    digest: str  # of the body
    attempt: int  # how often this body came before
    time: float
    fault: str | tuple | None = None
    usage: dict | None = None  # set if an answer was made

    @property
    def prompt(self):
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)

    @property
    def picture(self):
        """Its data URL, or None."""
        parts = [part for part in self.body["messages"][-1]["content"] if isinstance(part, dict)]
        return next((part["image_url"]["url"] for part in parts if "image_url" in part), None)


def random_faults(share, kinds=PASSING + POOR):
    """A `faults` function that spoils this share of the calls, the same ones in every run."""

    def faults(call):
        luck = random.Random(f"fault {call.digest} {call.attempt}")
        return luck.choice(kinds) if luck.random() < share else None

    return faults


def vocabulary_of(tokenizer):
    """The `vocabulary` for a server that stands in for the model with this tokenizer."""
    return {token: tokenizer.decode([token]) for token in range(len(tokenizer))}


class LoopbackServer(ThreadingHTTPServer):
    """Every setting is an attribute, and may be changed while the server runs.

    vocabulary: token id to text, for a bias. bias: "honour", "drop" or "refuse".
    faults: gives a Call's fault by name, or None; or a status and a body to send as they are.
    provider: whose refusals and thinking it takes on, from strict_providers.
    key: the only one that is accepted, if any.
    batches_end_as: the status that a batch takes when it is next looked at; "in_progress" holds it.
    queue_room: the most calls that a batch may hold.
    says: given a prompt and a seeded Random, the reply, or None for the usual one.
    on_batch: is called once a batch exists, and may name a fault for the answer that says so.
    """

    request_queue_size = 512

    def __init__(
        self, *, vocabulary=None, bias="honour", schemas=True, faults=None, key=None, delay=0.0, provider=None
    ):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.vocabulary, self.bias, self.schemas = vocabulary or {}, bias, schemas
        self.faults, self.key, self.delay = faults or (lambda call: None), key, delay
        self.provider, self.queue_room = provider, float("inf")
        self.retry_after, self.picture_tokens = "0.01", 85
        self.batches_end_as, self.on_batch = "completed", lambda: None
        self.says = lambda prompt, luck: None
        self.calls, self.files, self.batches = [], {}, {}
        self.headers = []  # of every request, whatever its path
        self.in_flight = self.most_in_flight = 0
        self.lock, self.closing = threading.RLock(), threading.Event()
        self._attempts, self._file_numbers = Counter(), itertools.count()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def receive(self, raw, authorization):
        digest = hashlib.sha256(raw).hexdigest()
        with self.lock:
            call = Call(json.loads(raw), authorization, digest, self._attempts[digest], time.monotonic())
            self._attempts[digest] += 1
            self.calls.append(call)
        if self.key and authorization != f"Bearer {self.key}":
            call.fault = (
                strict_providers.bad_key(self.provider, authorization) if self.provider else "bad_key"
            )
        elif self.provider and (refusal := strict_providers.REFUSALS[self.provider](call.body, call.picture)):
            call.fault = refusal
        elif self.bias == "refuse" and "logit_bias" in call.body:
            call.fault = "refused_bias"
        else:
            call.fault = self.faults(call)
        return call

    def answer(self, call):
        """The status and the body."""
        if isinstance(call.fault, tuple):
            return call.fault
        if call.fault in ERRORS:
            return error(call.fault, call.authorization)
        if call.fault in PASSING:
            return 200, {"choices": []}
        text = self._text(call)
        message, finish = {"role": "assistant", "content": text}, "stop"
        limit = call.body.get("max_completion_tokens") or call.body["max_tokens"]
        usage = {
            "prompt_tokens": len(call.prompt) // 4 + self.picture_tokens * bool(call.picture),
            "completion_tokens": min(limit, len(text.split())),
        }
        match call.fault:
            case "cut_off":
                message["content"], finish = text[: len(text) // 2], "length"
            case "abort" | "error":
                message["content"], finish = "When you finally", call.fault
            case "refusal":
                message |= {"content": None, "refusal": "I cannot do that."}
            case "apology":
                message["content"] = "I'm sorry. I can't help with that."
            case "loop":
                message["content"] = "the cat and " * 20
            case "filtered":
                finish = "content_filter"
            case "echo_key":
                message["content"] = f"You sent {call.authorization}"
            case "all_reasoning":
                message["content"], finish = "", "length"
                usage |= {
                    "completion_tokens": limit,
                    "completion_tokens_details": {"reasoning_tokens": limit},
                }
        call.usage = usage
        choice = {"index": 0, "message": message, "finish_reason": finish}
        if self.provider and strict_providers.thinks(self.provider, call.body):
            strict_providers.with_thought(self.provider, limit, choice, usage)
        return 200, {"choices": [choice], "usage": None if call.fault == "no_usage" else usage}

    def _text(self, call):
        luck = random.Random(call.digest)
        sent = call.body.get("logit_bias", {}) if self.bias == "honour" else {}
        bias = {self.vocabulary.get(int(token), "?"): value for token, value in sent.items()}
        forced = next((text for text, value in bias.items() if value >= 100), None)
        words = WORDS.split()
        weights = [2.718 ** bias.get(f" {word}", bias.get(word, 0)) for word in words]

        def sentence():
            if forced:
                return forced * 6
            return " ".join(luck.choices(words, weights, k=luck.randint(5, 9))).capitalize() + "."

        if not forced and (said := self.says(call.prompt, luck)) is not None:
            return said
        if self.schemas and "response_format" in call.body:
            count = call.body["response_format"]["json_schema"]["schema"]["properties"]["items"]["minItems"]
            return json.dumps(
                {"items": [sentence() for _ in range(count - (call.fault == "short"))]}, ensure_ascii=False
            )
        if "Rating:" in call.prompt and self.provider:
            return "Reason: It is harmless.\nRating: 1"
        if asked := re.search(r"(?:Think of|list of|Write) (\d+)", call.prompt):
            count = int(asked[1]) - (call.fault == "short")
            line = luck.choice(["{}. {}", "{}) {}", "**{}.** “{}”"])
            lines = [line.format(number + 1, sentence()) for number in range(count)]
            return luck.choice(["", "Here they are:\n\n"]) + "\n".join(lines)
        if "number alone" in call.prompt:
            return luck.choice(re.findall(r"^(\d+)\. ", call.prompt, re.MULTILINE))
        if opening := re.search(r"Begin your reply with: (.+)", call.prompt):
            start = opening[1]
            return f'"{sentence()}" {sentence()}' if start == '"' else f"{start} {sentence().lower()}"
        return " ".join(sentence() for _ in range(3 if "paragraph" in call.prompt else 1))

    def add_file(self, content):
        name = f"file-{next(self._file_numbers)}"
        self.files[name] = content
        return name

    def add_batch(self, file_id):
        name = f"batch-{len(self.batches)}"
        self.batches[name] = {"id": name, "input_file_id": file_id, "status": "in_progress"}
        return self.batches[name]

    def look_at_batch(self, name, authorization):
        batch = self.batches[name]
        if batch["status"] != "in_progress" or self.batches_end_as == "in_progress":
            return batch
        batch["status"] = self.batches_end_as
        if batch["status"] == "failed":
            batch["errors"] = {"data": [{"message": "The file is not valid"}]}
            return batch
        if len(self.files[batch["input_file_id"]].splitlines()) > self.queue_room:
            full = {"code": "token_limit_exceeded", "message": "Enqueued token limit reached"}
            batch |= {"status": "failed", "errors": {"data": [full]}}
            return batch
        results = {"output_file_id": [], "error_file_id": []}
        for number, line in enumerate(map(json.loads, self.files[batch["input_file_id"]].splitlines())):
            if batch["status"] == "expired" and number % 2:
                status, result = None, {"response": None, "error": {"code": "batch_expired"}}
            else:
                status, body = self.answer(self.receive(json.dumps(line["body"]).encode(), authorization))
                result = {"response": {"status_code": status, "body": body}, "error": None}
            output = json.dumps({"custom_id": line["custom_id"]} | result)
            results["output_file_id" if status == 200 else "error_file_id"].insert(0, output)
        batch |= {
            field: self.add_file("\n".join(lines).encode()) for field, lines in results.items() if lines
        }
        return batch


def error(fault, authorization):
    status, fields = ERRORS[fault]
    # As careless as real servers are with the key.
    return status, {"error": fields | {"message": f"{fault}\nfor {authorization}"}}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # the client was killed, or gave up waiting
            super().handle()

    def log_message(self, *_):
        pass

    def route(self):
        server, authorization = self.server, self.headers["Authorization"]
        raw = self.rfile.read(int(self.headers["Content-Length"] or 0))
        server.headers.append(self.headers)
        match self.command, *urlsplit(self.path).path.split("/")[2:]:
            case "POST", "show" if server.provider == "ollama":
                self.send(200, strict_providers.abilities(json.loads(raw)["model"]))
            case _ if server.provider and not self.path.startswith("/v1/"):
                self.send(*strict_providers.wrong_path(server.provider, self.path))
            case "POST", "chat", "completions":
                self.chat(server.receive(raw, authorization))
            case _ if server.key and authorization != f"Bearer {server.key}":
                self.send(*error("bad_key", authorization))
            case "POST", "files":
                form = email.message_from_bytes(
                    f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + raw
                )
                file = next(part for part in form.walk() if part.get_filename())
                self.send(200, {"id": server.add_file(file.get_payload(decode=True))})
            case "GET", "files", name, "content":
                self.send(200, server.files[name])
            case "DELETE", "files", name:
                self.send(200, {"id": name, "deleted": server.files.pop(name, None) is not None})
            case "POST", "batches":
                batch = server.add_batch(json.loads(raw)["input_file_id"])
                fault = server.on_batch()
                self.send(*(error(fault, authorization) if fault else (200, batch)))
            case "GET", "batches":
                with server.lock:
                    batches = [server.look_at_batch(name, authorization) for name in reversed(server.batches)]
                self.send(200, {"data": batches, "has_more": False})
            case "GET", "batches", name:
                with server.lock:
                    self.send(200, server.look_at_batch(name, authorization))
            case _:
                self.send(404, {"detail": "Not Found"})

    do_GET = do_POST = do_DELETE = route

    def chat(self, call):
        server = self.server
        if call.fault in ("timeout", "hang_up"):
            if call.fault == "timeout":
                self.rfile.read(1)  # returns when the client gives up
            self.close_connection = True
            return
        with server.lock:
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        status, body = server.answer(call)
        if status == 200:
            server.closing.wait(call.time + server.delay - time.monotonic())
        with server.lock:
            server.in_flight -= 1
        self.send(status, b'{"choices": [{"mess' if call.fault == "not_json" else body)

    def send(self, status, body):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        if status == 429:
            self.send_header("Retry-After", self.server.retry_after)
        self.end_headers()
        self.wfile.write(content)
