package transfer

import (
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"
)

// improving leaves out the rows that do not beat their member's score in the period,
// and adds their number to beaten. It stands in for the GT and LT that RANK.SET lacks.
// No member may have two rows.
func (t *target) improving(ctx context.Context, client *redis.Client, source batches, beaten *int) batches {
	return func(yield func(*batch, error) bool) {
		for b, err := range source {
			if err == nil && b.rows > 0 {
				*beaten += b.rows
				b, err = t.improvements(ctx, client, b)
				*beaten -= b.rows
			}
			if !yield(b, err) {
				return
			}
		}
	}
}

func (t *target) improvements(ctx context.Context, client *redis.Client, b *batch) (*batch, error) {
	args := []any{"ZMSCORE", t.key}
	for r := range b.all {
		args = append(args, r.Member)
	}
	scores, err := client.Do(ctx, args...).Slice()
	if err != nil {
		return b, err
	}
	return b.filter(func(r *row) bool {
		text, hasScore := scores[0].(string)
		scores = scores[1:]
		present, _ := strconv.ParseFloat(text, 64) // as the server formats it
		return !hasScore || t.keep.prefers(r.Score, present)
	}), nil
}
