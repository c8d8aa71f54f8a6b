<?php

// The scenario of README.md, through phpredis.

declare(strict_types=1);

$connect = function (string $url, ?string $caFile = null): Redis {
    $parts = parse_url($url);
    $host = ($caFile === null ? '' : 'tls://') . $parts['host'];
    $context = $caFile === null ? [] : ['stream' => ['cafile' => $caFile]];
    $client = new Redis();
    $client->connect($host, $parts['port'], 0, null, 0, 0, $context);
    if (isset($parts['pass'])) {
        $client->auth($parts['pass']);
    }
    return $client;
};

$client = $connect(...array_slice($argv, 1));
$results = [];

$results['added'] = $client->zAdd('scores', 10, 'ann', 20, 'bob', 15.5, 'cy');
$results['score'] = $client->zIncrBy('scores', 15, 'ann');
$top = $client->zRevRange('scores', 0, 9, true);
$results['top'] = array_map(null, array_keys($top), $top);
$results['rank'] = $client->zRevRank('scores', 'cy');
$absent = $client->zScore('scores', 'nobody');
$results['absent'] = $absent === false ? $client->getLastError() : $absent;

$results['visits'] = $client->incrBy('visits', 5);
$client->hMSet('profile:ann', ['name' => 'Ann Ångström', 'country' => 'se']);
$results['profile'] = $client->hGetAll('profile:ann');

$results['pipeline'] = $client->pipeline()
    ->zIncrBy('laps', 1, 'ann')
    ->zIncrBy('laps', 1, 'ann')
    ->zIncrBy('laps', 1, 'ann')
    ->exec();

$results['transaction'] = $client->multi()
    ->zIncrBy('scores', 10, 'bob')
    ->incr('visits')
    ->expire('scores', 3600)
    ->exec();

$client->rawCommand('RANK.CREATE', 'hot');
$results['counted'] = [
    $client->rawCommand('RANK.ADD', 'hot', 'ann', 5, 'ID', 'match-1'),
    $client->rawCommand('RANK.ADD', 'hot', 'ann', 5, 'ID', 'match-1'),
    $client->rawCommand('RANK.ADD', 'hot', 'bob', 7.5, 'ID', 'match-1'),
];
$results['today'] = $client->zRevRange('hot@day', 0, 9);
$page = array_column(array_chunk($client->rawCommand('RANK.TOP', 'hot@week', 10), 2), 1, 0);
$results['total'] = $page['total'];
$results['entries'] = array_map(
    fn (array $entry): array => [$entry[0], $entry[1], (float) $entry[2]],
    $page['entries'],
);

// subscribe() blocks, and tells nobody that it has begun. So a child process
// publishes until the message has had a receiver.
$publisher = pcntl_fork();
if ($publisher === 0) {
    $own = $connect(...array_slice($argv, 1));
    do {
        $receivers = $own->publish('news', 'bob leads');
    } while ($receivers === 0);
    exit;
}
$subscriber = $connect(...array_slice($argv, 1));
try {
    $subscriber->subscribe(['news'], function (Redis $redis, string $channel, string $message) use (&$results): void {
        $results['message'] = $message;
        $redis->close(); // the way out of subscribe() in phpredis 5, which then throws
    });
} catch (RedisException $exception) {
    if (!isset($results['message'])) {
        throw $exception;
    }
}
pcntl_wait($status);

echo json_encode($results, JSON_THROW_ON_ERROR), "\n";
