package transfer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
)

// stageLife is how long the key of an import that has died stays on the server.
const stageLife = time.Hour

// replace fills a stage, which is a temporary sorted set, and then swaps it in.
//
// The stage starts with one member, its own name. That lets it have an expiry from
// its first instant, and proves at the end that it was never expired or evicted.
func (s *sender) replace(ctx context.Context, t *target, source batches) error {
	stage := &target{kind: members, key: "rankd-import:" + rand.Text()}
	defer s.client.Unlink(context.WithoutCancel(ctx), stage.key) // or else it expires

	_, err := s.client.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		tx.ZAdd(ctx, stage.key, redis.Z{Member: stage.key})
		tx.Expire(ctx, stage.key, stageLife)
		return nil
	})
	if err == nil {
		err = s.sendAll(ctx, source, stage.encode)
	}
	if err != nil {
		return fmt.Errorf("%w\nnothing was replaced", err)
	}

	ctx = context.WithoutCancel(ctx)
	switch err := s.swap(ctx, t, stage.key); {
	case errors.Is(err, redis.Nil), errors.Is(err, redis.TxFailedErr):
		return errors.New("the temporary key was removed or changed on the server\nnothing was replaced")
	case isRefusal(err):
		return fmt.Errorf("%w\nnothing was replaced", err)
	case err != nil:
		return fmt.Errorf("%w\nthe swap was not answered: %q is wholly old or wholly new", err, t.key)
	}
	if t.kind == results {
		if err := s.sendAll(ctx, source, t.encodeMeta); err != nil {
			return fmt.Errorf("%w\nthe scores were replaced, but the metadata is incomplete from there on", err)
		}
	}
	return nil
}

func (s *sender) swap(ctx context.Context, t *target, stage string) error {
	return s.client.Watch(ctx, func(conn *redis.Tx) error {
		if err := conn.ZScore(ctx, stage, stage).Err(); err != nil {
			return err
		}
		_, err := conn.TxPipelined(ctx, func(tx redis.Pipeliner) error {
			if tx.ZRem(ctx, stage, stage); t.kind == results {
				tx.Do(ctx, "RANK.REPLACE", t.key, stage)
			} else {
				tx.Persist(ctx, stage)
				tx.Rename(ctx, stage, t.key)
			}
			return nil
		})
		return err
	}, stage)
}
