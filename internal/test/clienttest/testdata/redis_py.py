"""The scenario of README.md, through redis-py."""

import json
import sys
from typing import Any

import redis


def play(client: redis.Redis) -> dict[str, object]:
    """Return what each step of the scenario gave."""
    results: dict[str, object] = {}

    results["added"] = client.zadd("scores", {"ann": 10, "bob": 20, "cy": 15.5})
    results["score"] = client.zincrby("scores", 15, "ann")
    results["top"] = client.zrevrange("scores", 0, 9, withscores=True)
    results["rank"] = client.zrevrank("scores", "cy")
    results["absent"] = client.zscore("scores", "nobody")

    results["visits"] = client.incrby("visits", 5)
    client.hset("profile:ann", mapping={"name": "Ann Ångström", "country": "se"})
    results["profile"] = client.hgetall("profile:ann")

    with client.pipeline(transaction=False) as pipeline:
        for _ in range(3):
            pipeline.zincrby("laps", 1, "ann")
        results["pipeline"] = pipeline.execute()

    with client.pipeline() as transaction:
        transaction.zincrby("scores", 10, "bob")
        transaction.incr("visits")
        transaction.expire("scores", 3600)
        results["transaction"] = transaction.execute()

    client.execute_command("RANK.CREATE", "hot")
    results["counted"] = [
        client.execute_command("RANK.ADD", "hot", member, value, "ID", "match-1")
        for member, value in [("ann", 5), ("ann", 5), ("bob", 7.5)]
    ]
    results["today"] = client.zrevrange("hot@day", 0, 9)
    fields = client.execute_command("RANK.TOP", "hot@week", 10)
    page = dict(zip(fields[::2], fields[1::2], strict=True))
    results["total"] = page[b"total"]
    results["entries"] = [
        [rank, member, float(score)] for rank, member, score in page[b"entries"]
    ]

    with client.pubsub() as subscriber:
        subscriber.subscribe("news")
        messages = subscriber.listen()
        next(messages)  # the confirmation
        client.publish("news", "bob leads")
        results["message"] = next(messages)["data"]

    return results


def decoded(value: object) -> object:
    """Replace the bytes that redis-py returns with text, which JSON can hold."""
    match value:
        case bytes():
            return value.decode()
        case list() | tuple():
            return [decoded(item) for item in value]
        case dict():
            return {decoded(key): decoded(item) for key, item in value.items()}
        case _:
            return value


def main(url: str, ca_file: str | None = None) -> None:
    """Connect, play the scenario and print its results."""
    options: dict[str, Any] = {"ssl_ca_certs": ca_file} if ca_file else {}
    with redis.Redis.from_url(url, **options) as client:
        print(json.dumps(decoded(play(client))))


if __name__ == "__main__":
    main(*sys.argv[1:])
