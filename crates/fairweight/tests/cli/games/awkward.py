"""A coin toss that misbehaves as its one argument says: on the seeds that 37 divides, unless it says otherwise."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

MODE = sys.argv[1]


def note_process(pid: int) -> None:
    with open("pids", "a") as pids:
        print(pid, file=pids)


def start_helper() -> None:
    note_process(subprocess.Popen(["sleep", "600"]).pid)


def first_time() -> bool:
    try:
        Path("happened").touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def reply(seed: object, **fields: object) -> list[str]:
    return [json.dumps({"seed": seed, **fields})]


def sound(seed: int) -> list[str]:
    return reply(seed, result={"won": seed % 2 == 0})


def endless(start: str) -> None:
    sys.stdout.write(start)
    while True:
        sys.stdout.write("x" * 65536)


def misbehave(seed: int) -> list[str]:
    print(f"about to play {seed}", file=sys.stderr)
    match MODE:
        case "crash":
            raise IndexError("the deck is empty")
        case "segfault":
            os.kill(os.getpid(), signal.SIGSEGV)
        case "quit":
            sys.exit(0)
        case "crash-once" if first_time():
            os._exit(3)
        case "hang-once" if first_time():
            time.sleep(600)
        case "hang":
            start_helper()
            Path("hanging").touch()
            time.sleep(600)
        case "hog":
            hoard = [b"x" * (1 << 20) for _ in range(300)]
            time.sleep(len(hoard))
        case "endless-reply":
            endless(f'{{"seed": {seed}, "result": {{"story": "')
        case "endless-log":
            endless("")
        case "nan":
            return reply(seed, result={"won": float("nan")})
        case "nested":
            return reply(seed, result={"won": {"by": 3}})
        case "error":
            return reply(seed, error="the deck is empty")
        case "missing":
            return []
        case "repeated":
            return sound(seed) * 2
        case "unasked":
            return sound(seed + 1)
    return sound(seed)


def play(seed: int) -> list[str]:
    if MODE == "unseeded":
        return reply(seed, result={"won": os.urandom(1)[0] < 128, "luck": os.urandom(8).hex()})
    if MODE == "slow":
        time.sleep(0.1)
    if MODE == "noisy":
        for stream in (sys.stdout.buffer, sys.stderr.buffer):
            stream.write(b'{"seed": 1, "note": "\xff"}\n' + b"\xfe" * 100_000 + b"\n")
    return misbehave(seed) if seed % 37 == 0 else sound(seed)


note_process(os.getpid())
if MODE == "helper":
    start_helper()
if MODE == "windows":
    sys.stdout.buffer.write(b"\xef\xbb\xbf")
for line in sys.stdin:
    lines = [text for seed in json.loads(line)["seeds"] for text in play(seed)]
    for text in reversed(lines) if MODE == "backwards" else lines:
        sys.stdout.buffer.write(text.encode() + (b"\r\n" if MODE == "windows" else b"\n"))
    if MODE != "no-flush":
        sys.stdout.flush()
    if MODE == "one-request":
        sys.exit(0)
