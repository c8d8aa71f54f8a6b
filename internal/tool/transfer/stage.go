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

// errUnstaged means that nothing has changed, and rows must go straight to their key.
var errUnstaged = errors.New("the rows cannot be staged")

// newStage names a temporary sorted set.
func newStage() *target { return &target{kind: members, key: "rankd-import:" + rand.Text()} }

// stage fills a temporary sorted set, the stage, and then swaps it in: in place of
// what the target holds, or else only if there is no such key. A period has a second
// stage with the order of the rows, for its ties.
//
// A stage starts with one member, its own name. That lets it have an expiry from
// its first instant, and proves at the end that it was never expired or evicted.
func (s *sender) stage(ctx context.Context, t *target, source batches, replace bool) error {
	scores, places := newStage(), newStage()
	stages := []string{scores.key}
	if t.kind == results {
		stages = append(stages, places.key)
	}
	defer s.client.Unlink(context.WithoutCancel(ctx), stages...) // or else they expire

	_, err := s.client.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		for _, stage := range stages {
			tx.ZAdd(ctx, stage, redis.Z{Member: stage})
			tx.Expire(ctx, stage, stageLife)
		}
		return nil
	})
	if err == nil {
		err = s.sendAll(ctx, source, scores.encode)
	} else if isRefusal(err) && !replace { // the user may be confined to certain keys
		return errUnstaged
	}
	if err == nil && t.kind == results {
		uncounted := &sender{client: s.client}
		err = uncounted.sendAll(ctx, source, places.encodePlaces())
	}
	if err == nil && t.kind == results {
		err = s.keepHidden(ctx, t, scores.key)
	}
	if err == nil && t.kind == members {
		err = t.checkStillPlain(ctx, s.client.Client)
	}
	if err == nil && t.kind == members {
		size := s.client.ZCard(ctx, scores.key) // ZADD's replies would miss what was sent twice
		s.staged, err = int(size.Val())-1, size.Err()
	}
	if err != nil {
		return unapplied(err)
	}

	ctx = context.WithoutCancel(ctx)
	err = s.swap(ctx, t, stages, replace)
	switch {
	case errors.Is(err, errUnstaged):
		return err
	case errors.Is(err, redis.Nil), errors.Is(err, redis.TxFailedErr):
		return unapplied(errors.New("the temporary key was removed or changed on the server"))
	case isRefusal(err):
		return unapplied(err)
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

// keepHidden adds a period's hidden members to a stage that lacks them. No export has
// them, so replacing a period with its own export would otherwise erase their scores.
func (s *sender) keepHidden(ctx context.Context, t *target, stage string) error {
	hidden, err := t.hiddenScores(ctx, s.client.Client)
	if err != nil {
		return err
	}
	_, err = s.client.Pipelined(ctx, func(pipeline redis.Pipeliner) error {
		for member, score := range hidden {
			if score != nil {
				pipeline.Do(ctx, "ZADD", stage, "NX", score, member)
			}
		}
		return nil
	})
	return err
}

func (s *sender) swap(ctx context.Context, t *target, stages []string, replace bool) error {
	return s.client.Watch(ctx, func(conn *redis.Tx) error {
		for _, stage := range stages {
			if err := conn.ZScore(ctx, stage, stage).Err(); err != nil {
				return err
			}
		}
		var created *redis.BoolCmd
		_, err := conn.TxPipelined(ctx, func(tx redis.Pipeliner) error {
			stage := stages[0]
			tx.ZRem(ctx, stage, stage)
			switch {
			case t.kind == results:
				tx.Do(ctx, "RANK.REPLACE", t.key, stage, stages[1])
			case replace:
				tx.Persist(ctx, stage)
				tx.Rename(ctx, stage, t.key)
			default:
				tx.Persist(ctx, stage)
				created = tx.RenameNX(ctx, stage, t.key)
			}
			return nil
		})
		if !replace && (isRefusal(err) || err == nil && !created.Val()) {
			return errUnstaged
		}
		return err
	}, stages...)
}
