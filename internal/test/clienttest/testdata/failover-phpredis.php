<?php

// Writes events through phpredis and RedisSentinel, as README.md describes.

declare(strict_types=1);

$password = $argv[1];
$nodes = array_map(fn (string $addr): array => explode(':', $addr), array_slice($argv, 2));

$connect = function () use ($nodes, $password): Redis {
    foreach ($nodes as [$host, $port]) {
        try {
            $sentinel = new RedisSentinel($host, (int) $port, 1, null, 0, 1, $password);
            if ($leader = $sentinel->getMasterAddrByName('rankd')) {
                $client = new Redis();
                $client->connect($leader[0], (int) $leader[1], 1, null, 0, 1, ['auth' => $password]);
                return $client;
            }
        } catch (RedisException) {
            // Ask the next node.
        }
    }
    throw new RedisException('no node knows the leader');
};

$client = null;
while ($line = fgets(STDIN)) {
    try {
        $client ??= $connect();
        $reply = $client->rawCommand(...explode(' ', trim($line)));
        echo $reply === false ? throw new RedisException((string) $client->getLastError()) : $reply, "\n";
    } catch (RedisException $error) {
        $client = null;
        echo json_encode($error->getMessage()), "\n";
    }
}
