package transfer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/base/rowfile"
	"github.com/rankd/rankd/internal/value/board"
)

// A kind is what rows become.
type kind uint8

const (
	members kind = iota // of a plain sorted set
	results             // in one period of a board
	events              // on a board
)

// A target is the key that an import writes to.
type target struct {
	kind      kind
	key       string
	ascending bool
	keep      keepRule
	rule      ScoreRule // for members and results
	isNew     bool      // a sorted set that does not exist yet
	// inDoubt marks a new one where a board may be meant.
	inDoubt bool

	// For results and events:
	boardName string
	server    *description
	replica   *board.Board

	// For events:
	dimensions []string // of a row's groups
	takesVotes bool
}

// findTarget asks the server what the key is.
func findTarget(ctx context.Context, client *redis.Client, key string, o *ImportOptions) (*target, error) {
	name, view, isView := strings.Cut(key, "@")
	d, err := describe(ctx, client, name)
	switch {
	case err != nil:
		return nil, err
	case d == nil:
		return findSortedSet(ctx, client, key, o)
	case o.Plain || o.Asc:
		return nil, fmt.Errorf("%q is a board, and --plain and --asc are for plain sorted sets", name)
	case !isView && o.Replace:
		return nil, fmt.Errorf("--replace cannot take a whole board, which would lose its history, votes and IDs: name one period, as in %q", name+"@day-1")
	case !isView && o.Top != nil:
		return nil, errors.New("--top cannot choose among a board's events, which are not yet scores: name one period")
	}
	t := &target{kind: events, key: key, keep: o.keep(), ascending: d.definition.Ascending, boardName: name, server: d, replica: d.replica()}
	if !isView {
		return t, nil
	}
	selection, err := t.replica.Select([]byte(view))
	if err == nil {
		_, err = t.replica.Set(&selection, nil, nil, board.SetOptions{})
	}
	if err != nil {
		return nil, fmt.Errorf("%q: %w", key, err)
	}
	t.kind, t.key, t.rule = results, name+"@"+d.pin(view), o.ScoreRule
	return t, nil
}

func findSortedSet(ctx context.Context, client *redis.Client, key string, o *ImportOptions) (*target, error) {
	holds, err := client.Type(ctx, key).Result()
	t := &target{kind: members, key: key, keep: o.keep(), rule: o.ScoreRule, ascending: o.Asc, isNew: holds == "none", inDoubt: holds == "none" && !o.Plain}
	switch name, _, isView := strings.Cut(key, "@"); {
	case err != nil:
		return nil, err
	case holds != "none" && holds != "zset":
		return nil, fmt.Errorf("%q holds a %s, not a sorted set or a board", key, holds)
	case t.inDoubt && isView:
		return nil, noBoard(name)
	}
	return t, nil
}

// checkStillPlain refuses a key that has become a board, or a view of one, since findTarget.
func (t *target) checkStillPlain(ctx context.Context, client *redis.Client) error {
	name, _, _ := strings.Cut(t.key, "@")
	d, err := describe(ctx, client, name)
	if d != nil {
		return fmt.Errorf("%q has become a board, which an import never replaces", name)
	}
	return err
}

func noBoard(name string) error {
	return fmt.Errorf("there is no board %q: declare it with RANK.CREATE, or add --plain to make a plain sorted set", name)
}

// reading completes the options for the target's files.
func (t *target) reading(o rowfile.Options) rowfile.Options {
	o.Events = t.kind == events || t.inDoubt
	if t.server != nil {
		calendar := t.server.definition.Calendar
		o.Zone, o.DayStart = calendar.Zone, calendar.DayStart
		o.CheckLimit = func(plain []byte) error {
			_, err := board.ParseValue(plain)
			return err
		}
	}
	return o
}

// checkValues returns why the server would refuse a row whatever its time, or nil.
func (t *target) checkValues(r *row) error {
	if t.kind != members && math.Abs(r.Score) > board.MaxScore {
		return fmt.Errorf("the score %v is not between -2^53 and 2^53, as a board's must be", r.Score)
	}
	return t.checkExtras(r)
}

// check is checkValues, and the same for an event's time.
func (t *target) check(r *row) error {
	if err := t.checkValues(r); err != nil || t.kind != events {
		return err
	}
	t.replica.Advance(t.server.now())
	return t.replica.CheckTime(r.Time)
}
