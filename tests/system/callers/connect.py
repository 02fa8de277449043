"""Makes the calls on stdin with Connect's stock client: python connect.py URL"""

import base64
import importlib
import json
import os
import re
import sys
import threading

from connectrpc.errors import ConnectError
from protobuf import Message


def make(call):
    service, name = call["method"].split("/")
    package = "gen.python.rungs.v1." + service.removesuffix("Service").lower()
    client = getattr(importlib.import_module(f"{package}_connect"), f"{service}ClientSync")
    method = getattr(client(sys.argv[1]), re.sub(r"\B(?=[A-Z])", "_", name).lower())
    kind = getattr(importlib.import_module(f"{package}_pb"), f"{name.removesuffix('Once')}Request")
    requests = [kind.from_json(json.dumps(request)) for request in call["requests"]]
    answered = threading.Semaphore(0)

    def in_turn():
        """Each batch waits for the answers to the one before it."""
        for at, request in enumerate(requests):
            if at > 0 and name == "Solve":
                answered.acquire()
            yield request

    messages = []
    try:
        response = method(
            in_turn() if name in ["Solve", "RegisterDictionary"] else requests[0],
            headers={"authorization": f"Bearer {call['token']}"},
            timeout_ms=call.get("timeoutMs"),
        )
        for message in [response] if isinstance(response, Message) else response:
            messages.append(json.loads(message.to_json()))
            if messages[-1].get("last"):
                answered.release()
    except ConnectError as error:
        details = [
            {"type": detail.type_name, "value": base64.b64encode(detail.message_bytes).decode()}
            for detail in error.details
        ]
        failure = {"code": error.code.value, "message": error.message, "details": details}
        return {"messages": messages, "error": failure}
    return {"messages": messages}


print(json.dumps([make(call) for call in json.load(sys.stdin)]), flush=True)
# The client's thread for a refused stream may still run, and would abort an orderly exit.
os._exit(0)
