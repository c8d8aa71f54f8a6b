package migrate

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	stagingPrefix = "rankd-migrate:"
	// stagingLease is how long a staging key outlives its latest piece.
	stagingLease = 10 * time.Minute
	// cleanupTime is how long a run that has failed tries to remove one.
	cleanupTime = 5 * time.Second
)

var errStagingLost = errors.New("a key that was being built has gone: it was evicted or deleted, or this run was held up for too long")

// copyBatch finishes or postpones each of the keys.
func (m *migration) copyBatch(ctx context.Context, names []string) error {
	if err := m.from.checkLink(ctx); err != nil {
		return err
	}
	entries, err := m.survey(ctx, names)
	if err != nil {
		return err
	}
	if entries, err = m.admit(ctx, entries); err != nil {
		return err
	}
	for group := range groups(entries) {
		switch {
		case group[0].Type == kindBoard:
			err = m.copyBoards(ctx, group)
		case group[0].isLarge():
			err = m.copyLarge(ctx, group[0])
		default:
			err = m.copySmall(ctx, group)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copySmall builds and publishes a group of keys in one transaction.
func (m *migration) copySmall(ctx context.Context, group []*entry) error {
	samples, err := m.sampleWhole(ctx, m.from, group)
	if err != nil {
		return err
	}
	tx := m.to.TxPipeline()
	var staged []stagedKey
	var larger []*entry // than their weight let on
	for i, e := range group {
		s := samples[i]
		e.Read, e.HyperLogLog = s.reading, s.beginsHyperLogLog()
		switch {
		case s.next != 0:
			larger = append(larger, e)
		case m.shouldPublish(e):
			key := stagedKey{e, m.staging + strconv.Itoa(i)}
			s.addTo(ctx, tx, key.staging)
			staged = append(staged, key)
		}
	}
	if err := m.publish(ctx, tx, staged...); err != nil {
		return err
	}
	for _, e := range larger {
		if err := m.copyLarge(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

// copyLarge builds a key piece by piece, and then publishes it.
func (m *migration) copyLarge(ctx context.Context, e *entry) (err error) {
	key := stagedKey{e, m.staging + "large"}
	begun := false
	defer func() {
		if begun {
			err = cmp.Or(err, m.discard(ctx, key.staging))
		}
	}()
	e.Read, err = m.walk(ctx, m.from, e, func(p piece) error {
		e.HyperLogLog = e.HyperLogLog || p.beginsHyperLogLog()
		if m.DryRun || len(p.words) == 0 {
			return nil
		}
		continues := begun
		begun = true
		return m.stage(ctx, key.staging, p, continues)
	})
	if err != nil || !m.shouldPublish(e) {
		return err
	}

	// Elements of different ages make a usable collection, but not a usable string.
	if e.Type == kindString && e.Read.Digest.Elements > 1 {
		again, err := m.readLarge(ctx, m.from, e)
		if err != nil {
			return err
		}
		if again.Digest != e.Read.Digest {
			m.finish(e, Changed)
			return nil
		}
	}
	// The destination has had time to change.
	admitted, err := m.admit(ctx, []*entry{e})
	if len(admitted) == 0 {
		return err
	}
	tx := m.to.TxPipeline()
	tx.Persist(ctx, key.staging)
	return m.publish(ctx, tx, key)
}

// stage adds a piece to a staging key, and renews its lease.
func (m *migration) stage(ctx context.Context, staging string, p piece, continues bool) error {
	tx := m.to.TxPipeline()
	found := tx.Exists(ctx, staging)
	p.addTo(ctx, tx, staging)
	tx.PExpire(ctx, staging, stagingLease)
	if err := m.to.send(ctx, tx); err != nil {
		return err
	}
	if continues && found.Val() == 0 {
		return m.to.blame(errStagingLost)
	}
	return nil
}

// discard removes a staging key, even if the run has been interrupted.
func (m *migration) discard(ctx context.Context, staging string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
	defer cancel()
	return m.to.blame(m.to.Unlink(ctx, staging).Err())
}

// shouldPublish reports whether a key that has been read is to be written, and
// finishes it if not.
func (m *migration) shouldPublish(e *entry) bool {
	switch {
	case e.Read.Missing:
		m.finish(e, Vanished)
	case e.Read.Retyped:
		m.finish(e, Changed)
	case e.Read.FieldsExpire:
		m.finish(e, FieldExpiry)
	case m.DryRun:
		m.finish(e, WouldCopy)
	default:
		return true
	}
	return false
}

type stagedKey struct {
	*entry
	staging string
}

// publish ends a transaction by giving staged keys their deadlines and their
// names, and then postpones them. Only a key that admit has seen is replaced, and
// the server refuses that if it has since become a board.
func (m *migration) publish(ctx context.Context, tx redis.Pipeliner, staged ...stagedKey) error {
	if len(staged) == 0 {
		return nil
	}
	renames := make([]*redis.Cmd, len(staged))
	leftovers := make([]string, len(staged))
	for i, key := range staged {
		renames[i], leftovers[i] = rename(ctx, tx, key.staging, key.Name, key.Read.Deadline, key.exists), key.staging
	}
	tx.Unlink(ctx, leftovers...)
	// A staging key is missing if its deadline has passed. Verifying sorts that out.
	if err := m.to.send(ctx, tx, noSuchKey, keyIsBoard); err != nil {
		return err
	}
	for i, key := range staged {
		if refusedAs(renames[i].Err(), keyIsBoard) {
			m.finish(key.entry, TargetBoard)
			continue
		}
		key.Written = renames[i].Val() != int64(0)
		if err := m.postpone(key.entry); err != nil {
			return err
		}
	}
	return m.dropStaleOffsets(ctx, staged)
}

// rename gives a staging key its deadline, if it has one, and its name. The reply is 0 if that is taken.
func rename(ctx context.Context, tx redis.Pipeliner, staging, name string, deadline int64, replaces bool) *redis.Cmd {
	if deadline != 0 {
		tx.Do(ctx, "PEXPIREAT", staging, deadline)
	}
	if replaces {
		return tx.Do(ctx, "RENAME", staging, name)
	}
	return tx.Do(ctx, "RENAMENX", staging, name)
}

func (p piece) beginsHyperLogLog() bool {
	return p.kind == kindString && p.span.at == 0 && strings.HasPrefix(p.words[0], "HYLL")
}
