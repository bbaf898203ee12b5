"""A fixed amount of JSON, regular expressions, zlib and sorting: about 5 s in python3.11-dbg."""
import json
import random
import re
import time
import zlib

ROUNDS = 6


def work(generator: random.Random) -> int:
    records = [{"id": number, "name": f"user{generator.randrange(10 ** 6)}@example.org",
                "scores": [generator.random() for _ in range(5)]} for number in range(5000)]
    text = json.dumps(records)
    names = re.findall(r"(\w+?)(\d+)@([\w.]+)", text)
    packed = zlib.compress(text.encode())
    again = json.loads(zlib.decompress(packed))
    again.sort(key=lambda record: (record["name"], record["scores"]))
    return len(sorted(names)) + len(again)


if __name__ == "__main__":
    for seed in range(ROUNDS):
        work(random.Random(seed))
    print("own CPU seconds", time.process_time())
