package transfer

import (
	"context"
	"fmt"
	"regexp"
	"time"
)

const (
	// followDelay is how long a row of a stream waits for others to join its batch.
	followDelay = 50 * time.Millisecond
	// followRows bounds what is in doubt if the connection is lost.
	followRows = 4096
)

// rowsFault matches the refusals that the next row need not meet. Any other, such
// as for a full disk, must stop the stream, or all of it would be thrown away.
var rowsFault = regexp.MustCompile(`^ERR (AT .* ahead of|no view takes an event|that would take a score past|resulting score is not a number|\S+ (is not a time|looks like seconds))`)

// follow applies rows as they arrive, until the input or ctx ends, and returns how
// many it skipped.
//
// It leaves an event's time to the server, which knows a duplicate however old.
func follow(ctx context.Context, in *input, s *sender) (skipped int, err error) {
	s.skip = func(step *step, err error) bool {
		if !rowsFault.MatchString(err.Error()) {
			return false
		}
		fmt.Fprintf(in.Log, "%v: %v\n", step.span, err)
		skipped += step.rows
		return true
	}
	reading, stopReading := context.WithCancel(ctx)
	defer stopReading()
	arrivals, abandoned := make(chan arrival, followRows), make(chan struct{})
	defer close(abandoned)
	var readErr error
	go func() {
		defer close(arrivals)
		readErr = in.stream(reading, arrivals, abandoned)
	}()

	pending, due := new(batch), (<-chan time.Time)(nil)
	flush := func() error {
		steps := in.target.encode(pending)
		pending, due = new(batch), nil
		return s.send(ctx, steps)
	}
	for open := true; open && err == nil; {
		var next arrival
		select {
		case <-due:
			err = flush()
			continue
		case next, open = <-arrivals:
		}
		if next.bad != nil {
			fmt.Fprintln(in.Log, next.bad)
			skipped++
			continue
		}
		if !open || next.file != pending.file || pending.rows == followRows || pending.isFull() {
			err = flush()
		}
		if open {
			pending.add(&next.row)
			if due == nil {
				due = time.After(followDelay)
			}
		}
	}
	if err == nil && readErr != nil && ctx.Err() == nil {
		err = &stopped{cause: readErr}
	}
	return skipped, s.account(err)
}

// An arrival is a row with bytes of its own, or why there is none.
type arrival struct {
	row
	bad error
}

// stream delivers every row that it has read, even after ctx ends, unless the
// receiver has abandoned it.
func (in *input) stream(ctx context.Context, arrivals chan<- arrival, abandoned <-chan struct{}) error {
	deliver := func(a arrival) {
		select {
		case arrivals <- a:
		case <-abandoned:
		}
	}
	return in.read(ctx, in.target.checkValues,
		func(r *row) error { deliver(arrival{row: r.clone()}); return nil },
		func(err error) { deliver(arrival{bad: err}) })
}
