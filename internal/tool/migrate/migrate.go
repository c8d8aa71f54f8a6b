// Package migrate copies one database of a live server to another server. Either
// may be rankd, Redis or Valkey.
//
// A run has four passes. It lists the source's keys in a roster, which drops the
// names that SCAN repeats. It copies them, noting in a ledger what it read. It
// reads both servers again, and judges each key by those three readings. Then it
// lists the source once more, to find the keys that are new.
//
// A value travels in pieces. A small key is one piece, and shares its round trips
// with a batch of others. A reading is a digest of a value with its deadline.
//
// Invariants:
//
//   - The source is only read.
//   - A value is built under a staging name and then renamed, so its own name shows
//     all of it or nothing. No transaction leaves a staging key without an expiry.
//   - A run succeeds only if a source that is a replica had its primary at every check.
//   - Every key in the roster is given exactly one [Outcome].
//   - Memory holds a batch or a piece. The roster and the ledger are temporary files.
//
// DUMP and RESTORE would be less code, but they move a key in one piece, and in a
// format that differs between servers and their versions. Only boards, which no other
// server has, travel as payloads. [Restore] sends one from a backup in the same way.
package migrate

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/tool/transfer"
)

// Options say what to copy, and whom to tell.
type Options struct {
	Match   string // a pattern as for SCAN; empty means every key
	Replace bool   // replace the destination's keys; only a board replaces a board
	DryRun  bool   // read both servers, and write to neither

	// Report, if set, is given the result for each key whose outcome is not OK.
	Report func(Result)
	// Terminal, if it is one, shows progress.
	Terminal io.Writer
}

type migration struct {
	Options
	from, to *server
	staging  string // begins this run's staging names
	ledger   *spool[entry]
	fed      map[string]*fedSet // by the name of its offsets
	summary  Summary
	meter    meter
}

// Run copies the database that one client has selected to that of the other. The
// clients must not retry. With an error, the summary covers the keys judged so far;
// others may have been copied, each of them whole, but not verified.
func Run(ctx context.Context, from, to *redis.Client, options Options) (Summary, error) {
	m := &migration{Options: options, staging: newStaging(), fed: map[string]*fedSet{}}
	var err error
	if m.from, err = identify(ctx, "source", from); err != nil {
		return Summary{}, err
	}
	if m.to, err = identify(ctx, "destination", to); err != nil {
		return Summary{}, err
	}
	if err := checkPair(m.from, m.to); err != nil {
		return Summary{}, err
	}
	if err := m.from.checkLink(ctx); err != nil {
		return Summary{}, err
	}
	m.summary.OtherDatabases = m.from.otherDatabases()
	m.meter.terminal = options.Terminal
	defer m.meter.hide()
	err = m.run(ctx)
	return m.summary, err
}

func newStaging() string { return stagingPrefix + rand.Text()[:10] + ":" }

func (m *migration) run(ctx context.Context) error {
	names, err := newRoster(m.from.keys[m.from.db()])
	if err != nil {
		return err
	}
	defer names.close()
	if m.ledger, err = newSpool[entry](); err != nil {
		return err
	}
	defer m.ledger.close()

	listed, err := m.list(ctx, names)
	if err != nil {
		return err
	}
	m.meter.restart("Copying", listed)
	err = names.takeNew(func(batch []string) error {
		// Offsets wait for the outcome of their sets.
		return m.copyBatch(ctx, slices.DeleteFunc(batch, func(name string) bool { return m.fed[name] != nil }))
	})
	if err != nil {
		return err
	}
	m.meter.restart("Verifying", int64(m.ledger.length))
	if err := m.verify(ctx); err != nil {
		return err
	}
	if err := m.copyOffsets(ctx); err != nil {
		return err
	}
	if m.DryRun {
		return m.from.checkLink(ctx)
	}

	if _, err := m.list(ctx, names); err != nil {
		return err
	}
	if err := m.from.checkLink(ctx); err != nil {
		return err
	}
	return names.takeNew(func(batch []string) error {
		for _, name := range batch {
			m.report(Result{Key: name, Outcome: Appeared})
		}
		return nil
	})
}

// list adds the source's keys to the roster, and counts them, repeats included.
func (m *migration) list(ctx context.Context, names *roster) (n int64, err error) {
	m.meter.restart("Listing keys", 0)
	scan := m.from.Scan(ctx, 0, m.Match, batchKeys).Iterator()
	var batch []string
	for name := range scan.Vals(ctx) {
		if err := names.add(name); err != nil {
			return n, err
		}
		n++
		m.meter.add(1)
		batch = append(batch, name)
		if len(batch) == batchKeys {
			if err := m.listOffsets(ctx, names, batch); err != nil {
				return n, err
			}
			batch = batch[:0]
		}
	}
	if err := scan.Err(); err != nil {
		return n, m.from.blame(err)
	}
	return n, m.listOffsets(ctx, names, batch)
}

// finish gives a key of the roster its outcome.
func (m *migration) finish(e *entry, outcome Outcome) {
	result := Result{Key: e.Name, Outcome: outcome}
	if outcome == Unsupported {
		result.Detail = fmt.Sprintf("of type %q", e.Type)
	}
	if set := m.fed[transfer.OffsetsKey(e.Name)]; set != nil {
		set.hasArrived = e.Written || outcome.arrived()
	}
	if e.HyperLogLog && outcome.arrived() && m.to.isRankd() {
		m.summary.HyperLogLogs++
	}
	m.report(result)
	m.meter.add(1)
}

// postpone leaves a key's outcome to the pass that verifies.
func (m *migration) postpone(e *entry) error {
	m.meter.add(1)
	return m.ledger.add(*e)
}

func (m *migration) report(result Result) {
	m.summary.Counts[result.Outcome]++
	if m.Report != nil && !result.Outcome.OK() {
		m.meter.hide()
		m.Report(result)
	}
}
