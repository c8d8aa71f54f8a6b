package toplist

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// checkEvery is how often a node asks whether a refill is due, at the least.
const checkEvery = 10 * time.Second

// ErrSuperseded means that a refill gave up without changing the list, because
// another took its lease, or the lease ran out or was lost with the server's data.
var ErrSuperseded = errors.New("the lease has ended or passed to another refill")

// ErrBoard means that a refill changed nothing, because its key is a rankd board or
// a view of one.
var ErrBoard = errors.New("the key is a board or a view of one, which a refill never replaces: give the list a key of its own")

// RefillOptions configure a [Refiller]. Only Shards is required.
type RefillOptions struct {
	Shards []Shard
	// Every is the interval of [Refiller.Run]. The default is an hour.
	Every time.Duration
	// Timeout limits one refill, and is the length of its lease. The default is
	// a minute.
	Timeout time.Duration
	// Lag is how far the shards may trail the updates, if they are replicas. A
	// refill waits that long between its beginning and its queries, so that they
	// see every update from before it began. It counts toward Timeout.
	Lag time.Duration
	// OnError is told of each failure in [Refiller.Run]. The default logs it
	// with log/slog.
	OnError func(error)
}

// A Refiller replaces a list with the best rows of its shards. Readers see the
// old list or the new one, and the old one stays if anything fails. It is safe for
// concurrent use, and any number of nodes may have one for the same list.
type Refiller struct {
	list List
	opts RefillOptions
}

// NewRefiller checks its arguments, and contacts neither server nor shards.
func NewRefiller(list List, opts RefillOptions) (*Refiller, error) {
	if err := cmp.Or(
		list.validate(),
		setDefault("RefillOptions.Every", &opts.Every, time.Hour),
		setDefault("RefillOptions.Timeout", &opts.Timeout, time.Minute),
		setDefault("RefillOptions.Lag", &opts.Lag, 0),
	); err != nil {
		return nil, err
	}
	if opts.Lag >= opts.Timeout {
		return nil, fmt.Errorf("toplist: RefillOptions.Lag is %v, and must be less than the Timeout of %v", opts.Lag, opts.Timeout)
	}
	if len(opts.Shards) == 0 {
		return nil, errors.New("toplist: RefillOptions.Shards is empty")
	}
	opts.Shards = slices.Clone(opts.Shards)
	for i := range opts.Shards {
		shard := &opts.Shards[i]
		shard.Name = cmp.Or(shard.Name, strconv.Itoa(i))
		if shard.DB == nil || shard.Query == "" {
			return nil, fmt.Errorf("toplist: shard %s needs a DB and a Query", shard.Name)
		}
	}
	if opts.OnError == nil {
		opts.OnError = func(err error) { slog.Error("refill failed", "error", err) }
	}
	return &Refiller{list, opts}, nil
}

// Run refills the list whenever that is due, until ctx ends. It is due at each
// whole multiple of Every, counted in UTC, and whenever the list is missing.
//
// However many nodes run, one takes the lease and queries the shards. If it fails
// or dies, any node tries again once the lease has run out. Each looks as it
// starts, on the tick, and every ten seconds.
func (r *Refiller) Run(ctx context.Context) {
	for {
		err := r.refill(ctx, r.isDue)
		// ErrSuperseded is no failure here: the work is done already, or is another's.
		if err != nil && ctx.Err() == nil && !errors.Is(err, ErrSuperseded) {
			r.opts.OnError(err)
		}
		if sleep(ctx, min(untilTick(r.opts.Every), untilTick(checkEvery))) != nil {
			return
		}
	}
}

// Refill refills the list now, as after a ban. It takes the lease from a refill
// that is under way, whose rows may be older than the call; that one fails with
// [ErrSuperseded]. If no shard has a row, the error is [ErrEmpty].
func (r *Refiller) Refill(ctx context.Context) error {
	return r.refill(ctx, func(context.Context, *redis.Tx) (bool, error) { return true, nil })
}

// A condition reads the server to decide whether to go on.
type condition func(context.Context, *redis.Tx) (bool, error)

// refill leaves its lease behind if it fails, which spaces out the retries of all
// the nodes together.
func (r *Refiller) refill(ctx context.Context, wanted condition) (err error) {
	defer func() { err = r.list.wrap("refill", err) }()
	ctx, cancel := context.WithTimeout(ctx, r.opts.Timeout)
	defer cancel()

	if err := r.checkKey(ctx); err != nil {
		return err
	}
	lease, began := rand.Text(), time.Now()
	if err := r.begin(ctx, lease, wanted); err != nil {
		return err
	}
	if err := sleep(ctx, r.opts.Lag); err != nil {
		return err
	}
	best, err := queryShards(ctx, r.opts.Shards, r.list.Size)
	if err != nil {
		return err
	}
	if len(best) == 0 {
		return ErrEmpty
	}
	err = r.checkKey(ctx) // again, since the shards may have taken long
	if errors.Is(err, ErrBoard) {
		return errors.Join(err, r.list.Client.Del(ctx, r.list.leaseKey(), r.list.draftKey()).Err())
	} else if err != nil {
		return err
	}
	return r.swap(ctx, lease, began, best)
}

// checkKey refuses a board, a view of one, and a key of another type.
func (r *Refiller) checkKey(ctx context.Context) error {
	s, err := r.list.identify(ctx)
	if err != nil {
		return err
	}
	if s.isView {
		return ErrBoard
	}
	return r.list.Client.ZCard(ctx, r.list.Key).Err()
}

// isDue reports whether the list is missing or from an earlier interval, with no
// refill under way.
func (r *Refiller) isDue(ctx context.Context, tx *redis.Tx) (bool, error) {
	leases, err := tx.Exists(ctx, r.list.leaseKey()).Result()
	if err != nil || leases > 0 {
		return false, err
	}
	began, err := tx.Get(ctx, r.list.beganKey()).Int64()
	if err != nil && !errors.Is(err, redis.Nil) {
		return false, err
	}
	lists, err := tx.Exists(ctx, r.list.Key).Result()
	return lists == 0 || began < time.Now().Truncate(r.opts.Every).UnixMilli(), err
}

// begin takes the lease and empties the draft in one step. So while a lease
// stands, the draft has the updates stored since it was taken, and no others.
func (r *Refiller) begin(ctx context.Context, lease string, wanted condition) error {
	return r.transact(ctx, wanted, func(pipe redis.Pipeliner) {
		pipe.Set(ctx, r.list.leaseKey(), lease, r.opts.Timeout)
		pipe.Del(ctx, r.list.draftKey())
	})
}

// swap adds the shards' rows to the draft and makes that the list, if the lease stands.
func (r *Refiller) swap(ctx context.Context, lease string, began time.Time, rows highest) error {
	stands := func(ctx context.Context, tx *redis.Tx) (bool, error) {
		holder, err := tx.Get(ctx, r.list.leaseKey()).Result()
		if errors.Is(err, redis.Nil) {
			return false, nil
		}
		return holder == lease, err
	}
	return r.transact(ctx, stands, func(pipe redis.Pipeliner) {
		r.list.addToDraft(ctx, pipe, rows.scores())
		pipe.Rename(ctx, r.list.draftKey(), r.list.Key)
		// It expires, so that a node whose clock is far ahead cannot stop the schedule.
		pipe.Set(ctx, r.list.beganKey(), began.UnixMilli(), r.opts.Every)
		// The draft is still there if the server has refused to rename it.
		pipe.Del(ctx, r.list.leaseKey(), r.list.draftKey())
	})
}

// transact runs commands atomically if a condition holds, and otherwise returns
// ErrSuperseded. It asks again if the lease changes in between. Only the lease is
// watched, so a stream of updates cannot starve it.
func (r *Refiller) transact(ctx context.Context, holds condition, queue func(redis.Pipeliner)) error {
	for {
		err := r.list.Client.Watch(ctx, func(tx *redis.Tx) error {
			ok, err := holds(ctx, tx)
			if err != nil || !ok {
				return cmp.Or(err, ErrSuperseded)
			}
			return r.list.exec(ctx, tx, queue)
		}, r.list.leaseKey())
		if !errors.Is(err, redis.TxFailedErr) {
			return err
		}
	}
}
