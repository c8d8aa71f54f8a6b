"""Writes events through redis-py in Sentinel mode, as README.md describes."""

import sys

import redis

password, *addrs = sys.argv[1:]
nodes = [(host, int(port)) for host, port in (addr.split(":") for addr in addrs)]

options = {"password": password, "socket_timeout": 1}
sentinel = redis.Sentinel(nodes, sentinel_kwargs={**options, "retry": None}, **options)
client = sentinel.master_for("rankd")

for line in sys.stdin:
    try:
        print(client.execute_command(*line.split()), flush=True)
    except redis.RedisError as error:
        print(repr(error), flush=True)
