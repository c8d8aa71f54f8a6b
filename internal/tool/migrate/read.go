package migrate

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

// An entry is what is known of a key. Its exported fields go in the ledger.
type entry struct {
	Name        string
	Type        kind
	Weight      int64   // an estimate of its bytes
	HyperLogLog bool    // a string that begins as one does
	Written     bool    // if not, the destination had the name already
	Read        reading // what was written

	exists bool // in the destination, when last asked
}

func (e *entry) isLarge() bool { return e.Weight > smallBytes }

// groups divides entries into runs of small keys that weigh at most batchBytes,
// and large keys on their own. Boards are in groups apart.
func groups(entries []*entry) iter.Seq[[]*entry] {
	isBoard := func(e *entry) bool { return e.Type == kindBoard }
	others := slices.DeleteFunc(slices.Clone(entries), isBoard)
	boards := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !isBoard(e) })
	return slices.Values(slices.AppendSeq(slices.Collect(groupsByWeight(others)), groupsByWeight(boards)))
}

func groupsByWeight(entries []*entry) iter.Seq[[]*entry] {
	return func(yield func([]*entry) bool) {
		var group []*entry
		var weight int64
		for _, e := range entries {
			if e.isLarge() {
				if !yield([]*entry{e}) {
					return
				}
				continue
			}
			weight += e.Weight
			if weight > batchBytes {
				if !yield(group) {
					return
				}
				group, weight = nil, e.Weight
			}
			group = append(group, e)
		}
		if len(group) > 0 {
			yield(group)
		}
	}
}

// A reading is the state of a key on one server.
type reading struct {
	Missing bool
	Retyped bool // it is no longer of its entry's type
	// FieldsExpire marks a hash that cannot be copied. It is read no further.
	FieldsExpire bool
	Digest       digest
	Hash         string // of a board, in place of Digest
	// Length is the server's own count of a collection. It shows up a scan that
	// omits elements, which would omit them from the copy and the digest alike.
	Length int64
	// Deadline is in Unix milliseconds by the destination's clock, or 0 for none.
	// It is never late, and at most Slack milliseconds early.
	Deadline, Slack int64
}

// newReading takes an answer of PTTL, and the destination's time from just before.
func newReading(now time.Time, left, slack int64) reading {
	const noKey = -2
	r := reading{Missing: left == noKey, Slack: slack}
	if left >= 0 {
		r.Deadline = now.UnixMilli() + left
	}
	return r
}

// deadlineTolerance, in milliseconds, allows for clocks that drift during a run,
// and for the slack of an earlier run.
const deadlineTolerance = 1000

// hasValue reports whether there is a value that can be copied and compared.
func (r reading) hasValue() bool { return !r.Missing && !r.Retyped && !r.FieldsExpire }

func (r reading) matches(other reading) bool {
	gap := max(r.Deadline-other.Deadline, other.Deadline-r.Deadline)
	return r.hasValue() && other.hasValue() && r.Digest == other.Digest && r.Hash == other.Hash && r.Length == other.Length &&
		(r.Deadline == 0) == (other.Deadline == 0) && gap <= r.Slack+other.Slack+deadlineTolerance
}

// A sample is a piece of a key, and a reading of that piece alone.
type sample struct {
	piece
	reading
}

// sample reads a piece of each key in one pipeline.
//
// A deadline is the destination's time just before, plus the time that the key has
// left. So the clocks need not agree, and a slow write cannot stretch it.
func (m *migration) sample(ctx context.Context, s *server, entries []*entry, where func(*entry) span) ([]sample, error) {
	began := time.Now()
	now, err := m.to.now(ctx)
	if err != nil {
		return nil, err
	}
	pipe := s.Pipeline()
	pieces := make([]func() (piece, error), len(entries))
	lengths := make([]*redis.Cmd, len(entries))
	lifetimes := make([]*redis.Cmd, len(entries))
	for i, e := range entries {
		pieces[i] = e.Type.request(ctx, pipe, e.Name, where(e))
		if e.Type != kindString {
			lengths[i] = pipe.Do(ctx, kinds[e.Type].length, e.Name)
		}
		// Asked last, it tells a key that has ended from one that has gone.
		lifetimes[i] = pipe.Do(ctx, "PTTL", e.Name)
	}
	if err := s.send(ctx, pipe, wrongType); err != nil {
		return nil, err
	}
	slack := time.Since(began).Milliseconds()

	samples := make([]sample, len(entries))
	for i := range samples {
		p, refusal := pieces[i]()
		left, err := lifetimes[i].Int64()
		if err != nil {
			return nil, s.blame(err)
		}
		r := newReading(now, left, slack)
		r.Retyped = refusal != nil
		if lengths[i] != nil {
			r.Length, err = lengths[i].Int64()
			r.Retyped = r.Retyped || err != nil
		}
		r.Digest.add(p)
		samples[i] = sample{p, r}
	}
	return samples, s.markExpiringFields(ctx, entries, samples)
}

// sampleWhole tries to read each of some small keys in one piece.
func (m *migration) sampleWhole(ctx context.Context, s *server, entries []*entry) ([]sample, error) {
	return m.sample(ctx, s, entries, func(e *entry) span { return e.Type.whole(e.Weight) })
}

// walk reads a key of any size, and gives each piece to visit. It stops early if
// the key goes, changes type, or has a field that expires.
func (m *migration) walk(ctx context.Context, s *server, e *entry, visit func(piece) error) (reading, error) {
	m.meter.hide()
	elements := meter{terminal: m.Terminal, label: fmt.Sprintf("Reading %.30q in the %s", e.Name, s.end)}
	defer elements.hide()

	var sum digest
	for next := e.Type.first(); ; {
		samples, err := m.sample(ctx, s, []*entry{e}, func(*entry) span { return next })
		if err != nil {
			return reading{}, err
		}
		last := samples[0]
		if !last.hasValue() {
			return last.reading, nil
		}
		if err := visit(last.piece); err != nil {
			return reading{}, err
		}
		elements.add(int(last.Digest.Elements))
		sum = digest{sum.Elements + last.Digest.Elements, sum.Sum + last.Digest.Sum}
		if last.next == 0 {
			last.Digest = sum
			return last.reading, nil
		}
		next = last.following()
	}
}

// readLarge takes a reading of a key of any size. A scan repeats elements if the
// table shrinks under it, which can happen with no writer; then it is run again.
func (m *migration) readLarge(ctx context.Context, s *server, e *entry) (reading, error) {
	discard := func(piece) error { return nil }
	r, err := m.walk(ctx, s, e, discard)
	if err == nil && r.hasValue() && e.Type != kindString && r.Digest.Elements > r.Length {
		return m.walk(ctx, s, e, discard)
	}
	return r, err
}

// read takes a reading of each key of a group.
func (m *migration) read(ctx context.Context, s *server, group []*entry) ([]reading, error) {
	if group[0].isLarge() {
		r, err := m.readLarge(ctx, s, group[0])
		return []reading{r}, err
	}
	samples, err := m.sampleWhole(ctx, s, group)
	if err != nil {
		return nil, err
	}
	readings := make([]reading, len(group))
	for i, sample := range samples {
		readings[i] = sample.reading
		if sample.next != 0 {
			if readings[i], err = m.readLarge(ctx, s, group[i]); err != nil {
				return nil, err
			}
		}
	}
	return readings, nil
}

// markExpiringFields sets FieldsExpire in each sample of a hash that has such a field.
func (s *server) markExpiringFields(ctx context.Context, entries []*entry, samples []sample) error {
	pipe := s.Pipeline()
	lifetimes := map[int]*redis.IntSliceCmd{}
	for i, p := range samples {
		if p.kind == kindHash && len(p.words) > 0 && !s.lacksFieldExpiry {
			fields := make([]string, 0, len(p.words)/2)
			for pair := range slices.Chunk(p.words, 2) {
				fields = append(fields, pair[0])
			}
			lifetimes[i] = pipe.HPTTL(ctx, entries[i].Name, fields...)
		}
	}
	if err := s.send(ctx, pipe, wrongType, unknownCommand); err != nil {
		return err
	}
	for i, reply := range lifetimes {
		s.lacksFieldExpiry = refusedAs(reply.Err(), unknownCommand)
		samples[i].FieldsExpire = slices.ContainsFunc(reply.Val(), func(left int64) bool { return left >= 0 })
	}
	return nil
}
