package main

import (
	"context"
	"errors"
	"strconv"
)

const (
	rankingScript = `redis.call('ZINCRBY', KEYS[1], ARGV[1], ARGV[2])
		local rank = redis.call('ZREVRANK', KEYS[1], ARGV[2])
		redis.call('EXPIRE', KEYS[1], 86400)
		return rank`
	computingScript = `local squares, sum = {}, 0
		for i = 1, 1000 do squares[i] = i * i % 1009 end
		for _, n in ipairs(squares) do if n > 500 then sum = sum + n end end
		return #('sum:' .. sum) + sum`
)

// callScript measures so many calls by EVALSHA, each with the arguments from numkeys on that next gives.
func (s *server) callScript(ctx context.Context, source string, calls int, next func() []string) (result sample, digest string, _ error) {
	const pipeline = 32
	digest, err := s.client.ScriptLoad(ctx, source).Result()
	if err != nil {
		return sample{}, "", err
	}
	result, err = s.repeat(ctx, calls, pipeline, func() [][]string { return [][]string{append([]string{"EVALSHA", digest}, next()...)} })
	return result, digest, err
}

func rankByScript(ctx context.Context, r *rig) (sample, error) {
	s, err := r.serve(ctx, large, writing)
	if err != nil {
		return sample{}, err
	}
	rng := seeded(commandSeed)
	result, _, err := s.callScript(ctx, rankingScript, r.scaled(200_000), func() []string {
		return []string{"1", largeKey, strconv.Itoa(rng.IntN(r.members)), member(rng.IntN(r.members))}
	})
	return result, errors.Join(err, s.expect(ctx, r.members, "ZCARD", largeKey), s.expect(ctx, 1, "PERSIST", largeKey))
}

// keylessScript takes what the script must return.
func keylessScript(source string, calls, want int) measure {
	return func(ctx context.Context, r *rig) (sample, error) {
		s, err := r.serve(ctx, nothing, reading)
		if err != nil {
			return sample{}, err
		}
		result, digest, err := s.callScript(ctx, source, r.scaled(calls), func() []string { return []string{"0"} })
		return result, errors.Join(err, s.expect(ctx, want, "EVALSHA", digest, 0))
	}
}
