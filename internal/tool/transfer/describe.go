package transfer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/value/board"
	"github.com/rankd/rankd/internal/web/listing"
)

// A description is what a server says of a board.
type description struct {
	definition *board.Definition
	views      []string // as RANK.INFO names them, the newest period first
	sealed     []string // those of them that are
	hasHidden  bool     // whether any member is hidden
	finalBy    int64    // the latest end of a view that is final

	serverTime, asked time.Time
}

// describe returns nil if the name is not a board's, or the server has no boards.
func describe(ctx context.Context, client *redis.Client, name string) (*description, error) {
	now, err := client.Time(ctx).Result()
	if err != nil && !isRefusal(err) { // a Redis that forbids TIME has no boards either
		return nil, err
	}
	d := &description{serverTime: now, asked: time.Now()}
	reply, err := client.Do(ctx, "RANK.INFO", name).Result()
	if deniesBoard(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}

	info := fieldsOf(reply)
	var words []string
	for _, word := range listOf(info["definition"]) {
		words = append(words, fmt.Sprint(word))
	}
	if d.definition, err = board.Parse(words); err != nil {
		return nil, fmt.Errorf("the definition of the board %q: %w", name, err)
	}
	hidden, _ := info["hidden"].(int64)
	d.hasHidden = hidden > 0
	for _, entry := range listOf(info["views"]) {
		view := fieldsOf(entry)
		d.views = append(d.views, fmt.Sprint(view["name"]))
		if end, _ := view["end"].(int64); view["sealed"] == int64(1) { // and so final, whatever LATE says
			d.sealed = append(d.sealed, fmt.Sprint(view["name"]))
		} else if view["final"] == int64(1) {
			d.finalBy = max(d.finalBy, end)
		}
	}
	return d, nil
}

// deniesBoard reports whether an error of RANK.INFO means that there is no such board.
func deniesBoard(err error) bool {
	return slices.ContainsFunc([]string{"unknown command", "there is no board", "WRONGTYPE"}, func(prefix string) bool {
		return redis.HasErrorPrefix(err, prefix)
	})
}

// isRefusal tells a server's error, after which nothing has changed, from the loss
// of a reply, after which anything may have.
func isRefusal(err error) bool {
	_, ok := errors.AsType[redis.Error](err)
	return ok
}

// askEach runs a command for each item, in one round trip. A null reply is nil.
func askEach[T any](ctx context.Context, client *redis.Client, items []T, command func(T) []any) ([]any, error) {
	pipeline := client.Pipeline()
	commands := make([]*redis.Cmd, len(items))
	for i, item := range items {
		commands[i] = pipeline.Do(ctx, command(item)...)
	}
	_, _ = pipeline.Exec(ctx) // each command has its own error
	replies := make([]any, len(items))
	for i, c := range commands {
		if err := c.Err(); err != nil && !errors.Is(err, redis.Nil) {
			return nil, err
		}
		replies[i] = c.Val()
	}
	return replies, nil
}

func listOf(reply any) []any {
	list, _ := reply.([]any)
	return list
}

// fieldsOf reads a map as RESP2 sends it.
func fieldsOf(reply any) map[any]any {
	fields := map[any]any{}
	for list := listOf(reply); len(list) >= 2; list = list[2:] {
		fields[fmt.Sprint(list[0])] = list[1]
	}
	return fields
}

// now returns the server's time, in Unix milliseconds.
func (d *description) now() int64 { return d.serverTime.Add(time.Since(d.asked)).UnixMilli() }

// replica returns an empty board that takes and refuses what the server's does.
func (d *description) replica() *board.Board {
	def, now := new(*d.definition), d.now()
	if late := now - d.finalBy; def.Late == board.NeverFinal || late < def.Late {
		def.Late = max(late, 0) // what is final stays so, though LATE has been raised since
	}
	b := board.New()
	b.Define(def, new(board.Time), now)
	for _, name := range d.sealed {
		if selection, err := b.Select([]byte(name)); err == nil {
			_, _ = b.Seal(&selection, nil) // it may have passed KEEP since
		}
	}
	return b
}

// pin gives "day", "day-1" or "day-1/guild:wolves" its date, so that work which runs across
// midnight stays in one period. It returns any other view as it is.
func (d *description) pin(view string) string {
	parts := listing.ParseView(view)
	unit, offset, hasOffset := strings.Cut(parts.Base, "-")
	back, err := strconv.Atoi(offset) // none is 0
	if hasOffset && err != nil || parts.IsRange() || strings.Contains(parts.Base, ":") {
		return view
	}
	for _, name := range d.views {
		if strings.HasPrefix(name, unit+":") {
			back--
			if back < 0 {
				return name + parts.Suffix
			}
		}
	}
	return view
}
