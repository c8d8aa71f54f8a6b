package peer

import (
	"context"
	"time"
)

// Pause leaves a server alone for a time. It fails if ctx ends first.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
