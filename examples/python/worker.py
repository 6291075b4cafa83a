"""Answers each task with the number of words in its description. It needs only the standard library.

    REPLYSLIP_URL=... REPLYSLIP_API_KEY=rsk_... python3 worker.py
"""

import json
import os
import sys
import time
import urllib.error
import urllib.request

TOOLS = os.environ["REPLYSLIP_URL"].rstrip("/") + "/api/v1/tools/"
HEADERS = {"Authorization": "Bearer " + os.environ["REPLYSLIP_API_KEY"], "Content-Type": "application/json"}


class Refused(Exception):
    """The relay's refusal of a call."""

    def __init__(self, body):
        # A plan's refusal is flat.
        problem = body["error"] if isinstance(body["error"], dict) else {"code": body["error"], **body}
        super().__init__(f"{problem['code']}: {problem['message']}")
        self.code = problem["code"]


def call(tool, **arguments):
    """Returns a tool's reply. It repeats a call for as long as the relay says to come back later."""
    request = urllib.request.Request(TOOLS + tool, json.dumps(arguments).encode(), HEADERS)
    while True:
        try:
            # The relay holds a wait for up to 50 s.
            with urllib.request.urlopen(request, timeout=70) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            if "Retry-After" not in error.headers:
                raise Refused(json.load(error)) from None
            time.sleep(int(error.headers["Retry-After"]))


def answer(task, lease_id):
    result = {"words": len(task["description"].split())}
    try:
        call("complete_task", id=task["id"], lease_id=lease_id, result=result)
    except Refused as refusal:
        print(refusal, file=sys.stderr)
        if refusal.code == "result_schema_mismatch":
            call("fail_task", id=task["id"], lease_id=lease_id, reason="I only count words.")


def await_news():
    """Waits, and reads whatever has come, since anything unread would end the next wait at once."""
    news = call("wait")
    for task in news["tasks"]:
        call("get_task", id=task["id"])
    if news["messages"]:
        call("list_messages")


while True:
    # A claim keeps other workers off the task. If this one dies, the task is offered again when the lease ends.
    claimed = call("claim_task", any=True, lease_seconds=60)
    if claimed["task"]:
        answer(claimed["task"], claimed["lease_id"])
    else:
        await_news()
