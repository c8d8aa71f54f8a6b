package toplist

import (
	"context"
	"time"
)

// untilTick returns the time left to the next whole multiple of every. Truncate
// counts from a fixed midnight in UTC, so nodes agree whatever their zones. It is
// worked out afresh for each tick, since a Ticker would drift from the wall clock.
func untilTick(every time.Duration) time.Duration {
	now := time.Now()
	return now.Truncate(every).Add(every).Sub(now)
}

// sleep waits for d to pass, or returns the error of a context that ends first.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
