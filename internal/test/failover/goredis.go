package failover

import (
	"context"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// go-redis logs each failed dial, which would bury a test's own output.
func init() { logging.Disable() }

// SendWith sends events through a go-redis client, which it closes when the test ends.
func SendWith(t testing.TB, client *redis.Client) Sender {
	t.Cleanup(func() { check(t, client.Close()) })
	return func(ctx context.Context, id string) error {
		var args []any
		for _, arg := range Event(id) {
			args = append(args, arg)
		}
		return client.Do(ctx, args...).Err()
	}
}
