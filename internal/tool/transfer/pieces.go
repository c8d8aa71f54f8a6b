package transfer

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/base/payload"
)

// FetchPieces checks and passes on each piece of what a connection has frozen, by DUMP.ALL or DUMP.KEY.
// It fails unless they are a whole payload.
func FetchPieces(ctx context.Context, conn *redis.Conn, use func(piece, chunk []byte, flags payload.Flags) error) error {
	var reader payload.Reader
	for isWhole := false; ; {
		text, err := conn.Do(ctx, "DUMP.NEXT").Text()
		switch hasEnded := errors.Is(err, redis.Nil); {
		case hasEnded && isWhole:
			return nil
		case hasEnded:
			return fmt.Errorf("cannot use what the server sent: %w", payload.ErrIncomplete)
		case err != nil:
			return fmt.Errorf("the transfer broke off: %w", err)
		}
		piece := []byte(text)
		chunk, flags, err := reader.Next(piece)
		if err != nil {
			return fmt.Errorf("cannot use what the server sent: %w", err)
		}
		if err := use(piece, chunk, flags); err != nil {
			return err
		}
		isWhole = flags&payload.Last != 0
	}
}
