package toplist

import (
	"context"
	"strings"

	"github.com/redis/go-redis/v9"
)

// A source is what a list's key turns out to be: a view of a board, or else a plain
// sorted set.
type source struct{ isView, ascending bool }

// identify asks the server about the board that the key would be a view of.
func (l List) identify(ctx context.Context) (source, error) {
	board, view, _ := strings.Cut(l.Key, "@")
	info := redis.NewMapStringInterfaceCmd(ctx, "RANK.INFO", board)
	err := l.Client.Process(ctx, info)
	if meansNoBoard(err) {
		return source{}, nil
	} else if err != nil {
		return source{}, err
	}
	s := source{isView: true}
	definition, _ := info.Val()["definition"].([]any)
	for i := 1; i < len(definition); i++ {
		if definition[i-1] == "ORDER" && definition[i] == "asc" {
			s.ascending = !strings.HasPrefix(view, "voters:") // who rank the latest first on any board
		}
	}
	return s, nil
}

// meansNoBoard reports whether an error is how rankd or Redis says that.
func meansNoBoard(err error) bool {
	return redis.HasErrorPrefix(err, "there is no board") || redis.HasErrorPrefix(err, "WRONGTYPE") ||
		redis.HasErrorPrefix(err, "unknown command")
}

// head returns the best n entries of the list, in its own order.
func (l List) head(ctx context.Context, n int) ([]Entry, error) {
	s, err := l.identify(ctx)
	if err != nil {
		return nil, err
	}
	scores, err := l.Client.ZRangeArgsWithScores(ctx, redis.ZRangeArgs{Key: l.Key, Start: 0, Stop: n - 1, Rev: !s.ascending}).Result()
	if err != nil {
		return nil, err
	}
	if len(scores) == 0 && s.isView { // which a board that has just been lost is too
		if s, err = l.identify(ctx); err != nil {
			return nil, err
		}
	}
	if len(scores) == 0 && !s.isView {
		return nil, ErrEmpty
	}
	entries := make([]Entry, len(scores))
	for i, z := range scores {
		entries[i] = Entry{z.Member.(string), z.Score}
	}
	return entries, nil
}
