package transfer

import (
	"cmp"
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"
)

// improving leaves out the rows that do not beat their member's score in the period,
// and adds their number to beaten. That keeps their metadata from being sent. RANK.SET
// compares again, for a score that has changed since. No member may have two rows.
func (t *target) improving(ctx context.Context, client *redis.Client, source batches, beaten *int) batches {
	return func(yield func(*batch, error) bool) {
		hidden, err := t.hiddenScores(ctx, client)
		if err != nil {
			yield(nil, err)
			return
		}
		for b, err := range source {
			if err == nil && b.rows > 0 {
				*beaten += b.rows
				b, err = t.improvements(ctx, client, b, hidden)
				*beaten -= b.rows
			}
			if !yield(b, err) {
				return
			}
		}
	}
}

// hiddenScores returns the scores that ZMSCORE leaves out, as it would give them.
func (t *target) hiddenScores(ctx context.Context, client *redis.Client) (map[string]any, error) {
	if !t.server.hasHidden {
		return nil, nil
	}
	hidden, err := client.Do(ctx, "RANK.HIDDEN", t.boardName).StringSlice()
	if err != nil {
		return nil, err
	}
	replies, err := askEach(ctx, client, hidden, func(member string) []any { return []any{"RANK.GET", t.key, member, "HIDDEN"} })
	scores := map[string]any{}
	for i, reply := range replies {
		scores[hidden[i]] = fieldsOf(reply)["score"]
	}
	return scores, err
}

func (t *target) improvements(ctx context.Context, client *redis.Client, b *batch, hidden map[string]any) (*batch, error) {
	args := []any{"ZMSCORE", t.key}
	for r := range b.all {
		args = append(args, r.Member)
	}
	scores, err := client.Do(ctx, args...).Slice()
	if err != nil {
		return b, err
	}
	return b.filter(func(r *row) bool {
		text, hasScore := cmp.Or(scores[0], hidden[string(r.Member)]).(string)
		scores = scores[1:]
		present, _ := strconv.ParseFloat(text, 64) // as the server formats it
		return !hasScore || t.keep.prefers(r.Score, present)
	}), nil
}
