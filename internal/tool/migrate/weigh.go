package migrate

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// guessedElementBytes is generous, since a batch that weighs too little takes too much memory.
const guessedElementBytes = 512

// weigh sets the weight of each key: by MEMORY USAGE, or where that is disabled, by its length.
func (s *server) weigh(ctx context.Context, entries []*entry) error {
	pipe := s.Pipeline()
	replies := make([]*redis.Cmd, len(entries))
	for i, e := range entries {
		if s.lacksMemoryUsage {
			replies[i] = pipe.Do(ctx, kinds[e.Type].length, e.Name)
		} else {
			replies[i] = pipe.Do(ctx, "MEMORY", "USAGE", e.Name)
		}
	}
	// A key that has gone or changed its type weighs nothing. Reading it will tell which.
	if err := s.send(ctx, pipe, anyRefusal); err != nil {
		return err
	}
	for i, e := range entries {
		if !s.lacksMemoryUsage && isDisabled(replies[i].Err()) {
			s.lacksMemoryUsage = true
			return s.weigh(ctx, entries)
		}
		e.Weight, _ = replies[i].Int64()
		if s.lacksMemoryUsage && e.Type != kindString {
			e.Weight *= guessedElementBytes
		}
	}
	return nil
}
