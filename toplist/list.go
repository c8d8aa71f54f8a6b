package toplist

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"
)

// ErrEmpty means that a refill found no rows, or that a cache found no list and no
// board on the server. Either keeps the list that it had.
var ErrEmpty = errors.New("no entries")

// A List names a ranking on a server. Every field is required, and all who use one
// list must agree on its Size.
type List struct {
	// Client is never closed by this package. Its own timeouts bound a command
	// that is under way, unless it has ContextTimeoutEnabled.
	Client redis.UniversalClient
	// Key is the name of the sorted set. For a [Cache] it may be a view of a board.
	Key string
	// Size is how many members the server keeps. Make it several times what you
	// show: between refills, only members of the list can climb.
	Size int
}

// An Entry is a member and its score.
type Entry struct {
	Member string
	Score  float64
}

func (l List) validate() error {
	switch {
	case l.Client == nil:
		return errors.New("toplist: List.Client is nil")
	case l.Key == "":
		return errors.New("toplist: List.Key is empty")
	case l.Size <= 0:
		return fmt.Errorf("toplist: List.Size is %d, and must be positive", l.Size)
	}
	return nil
}

func (l List) draftKey() string { return l.Key + ":refill:draft" }
func (l List) leaseKey() string { return l.Key + ":refill:lease" }
func (l List) beganKey() string { return l.Key + ":refill:began" }

// addToDraft queues commands that merge scores into the draft. Trimming loses
// nothing: scores in the draft only rise, so what falls off would not be listed.
func (l List) addToDraft(ctx context.Context, pipe redis.Pipeliner, scores []redis.Z) {
	pipe.ZAddGT(ctx, l.draftKey(), scores...)
	pipe.ZRemRangeByRank(ctx, l.draftKey(), 0, -int64(l.Size)-1)
}

// exec runs a transaction. If the server aborts it for refusing a command, exec
// returns that refusal, which has the cause.
func (l List) exec(ctx context.Context, client redis.Cmdable, queue func(redis.Pipeliner)) error {
	pipe := client.TxPipeline()
	queue(pipe)
	commands, err := pipe.Exec(ctx)
	for _, command := range commands {
		if cause := command.Err(); cause != nil && !redis.IsExecAbortError(cause) {
			err = cause
			break
		}
	}
	if redis.IsReadOnlyError(err) {
		// go-redis drops a connection to a replica only for a refusal outside a transaction,
		// and would never look for the leader again. This write changes nothing anywhere.
		probe := client.Pipeline()
		probe.ZRemRangeByRank(ctx, l.draftKey(), 1, 0)
		_, _ = probe.Exec(ctx)
	}
	return err
}

// wrap says which operation on which list an error came from. It leaves nil alone.
func (l List) wrap(operation string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("toplist: %s %q: %w", operation, l.Key, err)
}

// highest coalesces scores: it holds the highest one seen for each member.
type highest map[string]float64

func (h highest) add(member string, score float64) {
	if old, ok := h[member]; !ok || score > old {
		h[member] = score
	}
}

func (h highest) scores() []redis.Z {
	scores := make([]redis.Z, 0, len(h))
	for member, score := range h {
		scores = append(scores, redis.Z{Member: member, Score: score})
	}
	return scores
}

// setDefault gives an option its default if it is zero, and refuses a negative one.
func setDefault[T ~int | ~int64](name string, option *T, standard T) error {
	if *option < 0 {
		return fmt.Errorf("toplist: %s is %v, and must not be negative", name, *option)
	}
	if *option == 0 {
		*option = standard
	}
	return nil
}
