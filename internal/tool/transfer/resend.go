package transfer

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

// resendTime is how long after a batch was first sent it may be sent again.
const resendTime = time.Minute

// deliver runs the steps, and gives each its result. If a replica set's leader is lost,
// it sends the rest to the next one, unless that could make an event count twice.
func (c *Client) deliver(ctx context.Context, steps []step) {
	pending := make([]*step, len(steps))
	for i := range steps {
		pending[i] = &steps[i]
	}
	for deadline := time.Now().Add(resendTime); ; time.Sleep(retryPause) {
		c.attempt(context.WithoutCancel(ctx), pending)
		first := slices.IndexFunc(pending, (*step).isCut)
		if first < 0 || !c.isOfSet() || slices.ContainsFunc(pending, (*step).mayCountTwice) {
			return
		}
		if time.Now().After(deadline) || ctx.Err() != nil || errors.Is(pending[first].err, ErrNoLeader) {
			return
		}
		// Later scores go again too, so that a member's last row still wins.
		pending = slices.DeleteFunc(pending[first:], func(s *step) bool { return !s.isCut() && !s.isRepeatable })
	}
}

func (c *Client) attempt(ctx context.Context, steps []*step) {
	pipeline := c.Pipeline()
	if c.isOfSet() {
		// Try the very connection first, so that a leader lost between batches leaves no rows in doubt.
		conn := c.Conn()
		defer conn.Close()
		pipeline = conn.Pipeline()
		err := conn.Ping(ctx).Err()
		if err != nil {
			for _, s := range steps {
				s.err = err
			}
			return
		}
	}
	replies := make([]*redis.Cmd, len(steps))
	for i, s := range steps {
		replies[i] = pipeline.Do(ctx, s.args...)
	}
	_, _ = pipeline.Exec(ctx) // each command has its own error
	for i, s := range steps {
		reply := replies[i].Val()
		if vote := listOf(reply); len(vote) > 0 {
			reply = vote[0]
		}
		s.count, _ = reply.(int64)
		s.err = nil
		// go-redis gives a broken connection's error to the answered too. A null is XX passing over a member.
		if replies[i].Val() == nil && !errors.Is(replies[i].Err(), redis.Nil) {
			s.err = replies[i].Err()
		}
		s.isInDoubt = s.err != nil && (s.isInDoubt || !isRefusal(s.err))
	}
}

// isCut reports whether a step failed in a way that another leader would cure.
func (s *step) isCut() bool {
	return s.err != nil && (!isRefusal(s.err) || redis.IsReadOnlyError(s.err) || redis.IsLoadingError(s.err) || redis.IsMasterDownError(s.err))
}

func (s *step) mayCountTwice() bool { return s.isInDoubt && !s.isRepeatable }
