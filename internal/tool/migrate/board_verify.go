package migrate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"
)

// Time changes a board, so two are compared as they will be at one instant that neither has passed.
const (
	// digestLead is how far ahead of the clocks that is at first.
	digestLead = 2 * time.Second
	// digestAttempts is how often the lead is doubled for boards that have passed it meanwhile.
	digestAttempts = 10
)

// A boardDigest is an answer of DUMP.DIGEST. Its hash is empty if there is no such key.
type boardDigest struct {
	hash string
	at   int64
}

func (s *server) digests(ctx context.Context, names []string, at int64) ([]boardDigest, error) {
	pipe, replies := s.Pipeline(), make([]*redis.Cmd, len(names))
	for i, name := range names {
		replies[i] = pipe.Do(ctx, "DUMP.DIGEST", name, at)
	}
	if err := s.send(ctx, pipe); err != nil {
		return nil, err
	}
	digests := make([]boardDigest, len(names))
	for i, reply := range replies {
		digests[i].at = at
		if fields, _ := reply.Slice(); len(fields) == 2 {
			digests[i].hash, _ = fields[0].(string)
			digests[i].at, _ = fields[1].(int64)
		}
	}
	return digests, nil
}

// atOneInstant calls digest with ever later instants, until no board has passed one.
func (m *migration) atOneInstant(ctx context.Context, digest func(at int64) (latest int64, _ error)) error {
	latest := int64(0)
	for attempt := range digestAttempts {
		now, err := m.to.now(ctx)
		if err != nil {
			return err
		}
		at := max(latest, now.UnixMilli()) + digestLead.Milliseconds()<<attempt
		if latest, err = digest(at); err != nil || latest <= at {
			return err
		}
	}
	return errors.New("a board cannot be verified, as its time keeps running ahead")
}

// verifyBoards finishes each of a group of boards.
func (m *migration) verifyBoards(ctx context.Context, group []*entry) error {
	names := make([]string, len(group))
	for i, e := range group {
		names[i] = e.Name
	}
	var digests [2][]boardDigest
	var readings [2][]reading
	ends := [2]*server{m.from, m.to}
	err := m.atOneInstant(ctx, func(at int64) (latest int64, _ error) {
		var both errgroup.Group
		for n, s := range ends {
			both.Go(func() (err error) {
				digests[n], err = s.digests(ctx, names, at)
				return err
			})
		}
		err := both.Wait()
		for _, d := range append(digests[0], digests[1]...) {
			latest = max(latest, d.at)
		}
		return latest, err
	})
	for n := 0; n < len(ends) && err == nil; n++ {
		readings[n], err = m.readLifetimes(ctx, ends[n], group)
	}
	if err != nil {
		return fmt.Errorf("verifying boards: %w", err)
	}
	now, err := m.to.now(ctx)
	if err != nil {
		return err
	}
	for i, e := range group {
		original, copied := readings[0][i], readings[1][i]
		original.Hash, copied.Hash = digests[0][i].hash, digests[1][i].hash
		original.Missing, copied.Missing = original.Missing || original.Hash == "", copied.Missing || copied.Hash == ""
		m.finish(e, e.judgeBoard(original, copied, now.UnixMilli()))
	}
	return m.from.checkLink(ctx)
}

// judgeBoard is judge with no digest of what was written, since time has moved on from that.
func (e *entry) judgeBoard(original, copied reading, now int64) Outcome {
	e.Read.Hash = original.Hash
	outcome := e.judge(original, copied, now)
	if outcome == Faulty && !copied.Missing {
		return BoardDiffers
	}
	return outcome
}

// readLifetimes takes readings that have only the keys' deadlines.
func (m *migration) readLifetimes(ctx context.Context, s *server, group []*entry) ([]reading, error) {
	began := time.Now()
	now, err := m.to.now(ctx)
	if err != nil {
		return nil, err
	}
	pipe, lifetimes := s.Pipeline(), make([]*redis.Cmd, len(group))
	for i, e := range group {
		lifetimes[i] = pipe.Do(ctx, "PTTL", e.Name)
	}
	if err := s.send(ctx, pipe); err != nil {
		return nil, err
	}
	readings := make([]reading, len(group))
	for i, lifetime := range lifetimes {
		left, err := lifetime.Int64()
		if err != nil {
			return nil, s.blame(err)
		}
		readings[i] = newReading(now, left, time.Since(began).Milliseconds())
	}
	return readings, nil
}
