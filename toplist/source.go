package toplist

import (
	"context"
	"fmt"
	"strconv"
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
func (l List) head(ctx context.Context, n int, withMeta bool) (entries []Entry, meta map[string]string, err error) {
	s, err := l.identify(ctx)
	if err != nil {
		return nil, nil, err
	}
	if withMeta && s.isView {
		entries, meta, err = l.page(ctx, n)
	} else {
		entries, err = l.scores(ctx, n, s.ascending)
	}
	if err == nil && len(entries) == 0 && s.isView { // which a board that has just been lost is too
		s, err = l.identify(ctx)
	}
	if err == nil && len(entries) == 0 && !s.isView {
		err = ErrEmpty
	}
	return entries, meta, err
}

func (l List) scores(ctx context.Context, n int, ascending bool) ([]Entry, error) {
	scores, err := l.Client.ZRangeArgsWithScores(ctx, redis.ZRangeArgs{Key: l.Key, Start: 0, Stop: n - 1, Rev: !ascending}).Result()
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(scores))
	for i, z := range scores {
		entries[i] = Entry{z.Member.(string), z.Score}
	}
	return entries, nil
}

// maxPage is the most entries that RANK.TOP gives.
const maxPage = 10_000

// page reads the head of a view with its metadata.
func (l List) page(ctx context.Context, n int) ([]Entry, map[string]string, error) {
	top := redis.NewMapStringInterfaceCmd(ctx, "RANK.TOP", l.Key, n, "WITHMETA")
	if err := l.Client.Process(ctx, top); err != nil {
		return nil, nil, err
	}
	rows, _ := top.Val()["entries"].([]any)
	entries, meta := make([]Entry, len(rows)), map[string]string{}
	for i, row := range rows {
		cells, _ := row.([]any) // rank, member, score, metadata
		if len(cells) < 4 {
			return nil, nil, fmt.Errorf("RANK.TOP gave the entry %v", row)
		}
		score, err := strconv.ParseFloat(fmt.Sprint(cells[2]), 64) // text in RESP2, and a double in RESP3
		if err != nil {
			return nil, nil, err
		}
		entries[i] = Entry{fmt.Sprint(cells[1]), score}
		if text, ok := cells[3].(string); ok {
			meta[entries[i].Member] = text
		}
	}
	return entries, meta, nil
}
