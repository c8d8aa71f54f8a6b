"""Read a ranking through redis-py's client-side cache, before and after a write."""

import sys

import redis
from redis.cache import CacheConfig


def main(url: str) -> None:
    """Print each leader, and how many reads have reached the server by then."""
    with (
        redis.Redis.from_url(url, protocol=3, cache_config=CacheConfig()) as cached,
        redis.Redis.from_url(url) as writer,
    ):

        def report() -> None:
            # Not zrevrange, whose entries redis-py 7.4 never invalidates.
            leaders = cached.zrange("scores", -1, -1)
            print(leaders, writer.info("commandstats")["cmdstat_zrange"]["calls"])

        writer.zadd("scores", {"ann": 10})
        report()
        report()
        writer.zadd("scores", {"bob": 20})
        cached.ping()  # whose reply follows the invalidation
        report()


if __name__ == "__main__":
    main(*sys.argv[1:])
