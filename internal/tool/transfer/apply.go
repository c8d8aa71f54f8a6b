package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
)

// A sender writes batches to a server, one at a time, and keeps the account.
type sender struct {
	client *Client
	bar    *Progress // of rows
	// skip, if set, may forgive a refusal.
	skip func(s *step, err error) bool

	applied, ignored int
	staged           int  // different members
	reached          span // the last row that was sent
}

// sendAll encodes each batch while the server works on the one before. When ctx
// ends it finishes the batch that is under way, so that the account is exact.
func (s *sender) sendAll(ctx context.Context, source batches, encode encoder) error {
	inFlight := make(chan error, 1)
	inFlight <- nil
	for b, err := range source {
		var steps []step
		if err == nil {
			steps = encode(b)
		}
		failure := <-inFlight
		if failure != nil {
			return failure
		}
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return &stopped{cause: err}
		}
		go func() { inFlight <- s.send(ctx, steps) }()
		runtime.Gosched() // or on one core, the batch would not leave until the next is read
	}
	return <-inFlight
}

// send runs the commands of one batch. Its error is a *stopped.
func (s *sender) send(ctx context.Context, steps []step) error {
	s.client.deliver(ctx, steps)

	var failure stopped
	for i := range steps {
		step := &steps[i]
		s.bar.Add(step.rows)
		if step.rows > 0 {
			s.reached = span{step.file, step.last, step.last}
		}
		switch n, err := int(step.count), step.err; {
		case err == nil && step.countsRows:
			s.applied, s.ignored = s.applied+n, s.ignored+step.rows-n
		case err == nil:
			s.applied += step.rows
		case s.skip == nil || !s.skip(step, err):
			failure.note(step, i > 0 && steps[i-1].err != nil)
		}
	}
	if failure.cause == nil {
		return nil
	}
	return &failure
}

// A stopped is why sending ended early, and what became of the last batch.
type stopped struct {
	cause         error
	gaps          []gap
	mayCountTwice bool // if the gaps were sent again
}

// A gap is rows that were sent, and are not known to be applied.
type gap struct {
	span
	fate string
}

func (s *stopped) Error() string { return s.cause.Error() }
func (s *stopped) Unwrap() error { return s.cause }

// note records a failed step. adjacent says that the one before failed too.
func (s *stopped) note(step *step, adjacent bool) {
	if s.cause == nil {
		s.cause = fmt.Errorf("%v: %w", step.span, step.err)
	}
	s.mayCountTwice = s.mayCountTwice || step.mayCountTwice()
	fate := "refused"
	if step.isInDoubt {
		fate = "unanswered, so it may or may not be applied"
	} else if !isRefusal(step.err) {
		fate = "not sent"
	}
	if step.rows == 0 {
		fate = "metadata " + fate
	}
	if last := len(s.gaps) - 1; adjacent && last >= 0 && s.gaps[last].fate == fate {
		s.gaps[last].last = step.last
	} else {
		s.gaps = append(s.gaps, gap{step.span, fate})
	}
}

// account adds to an error of sending exactly what was applied.
func (s *sender) account(err error) error {
	failure, ok := errors.AsType[*stopped](err)
	if !ok {
		return err
	}
	if s.reached.file == nil {
		return unapplied(err)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "the server took %s: all up to %v and none after it", count(s.applied+s.ignored, "row"), s.reached)
	if len(failure.gaps) > 0 {
		text.WriteString(", except")
	}
	for _, g := range failure.gaps {
		fmt.Fprintf(&text, "\n  %v: %s", g.span, g.fate)
	}
	if failure.mayCountTwice {
		text.WriteString("\nunanswered events were not sent again, since they could count twice: on a board an id column makes that safe, within its DEDUP")
	}
	return fmt.Errorf("%w\n%s", err, &text)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
