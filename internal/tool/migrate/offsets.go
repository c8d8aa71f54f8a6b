package migrate

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/tool/transfer"
)

// A plain sorted set that rankd consume feeds has its offsets in a hash beside it. With any
// other offsets, messages would be skipped or counted twice, so the hash follows the set.

// maxTopics keeps a large hash of an application's from being read whole.
const maxTopics = 1000

// withOffsets picks out the names that have a hash of offsets beside them.
func (s *server) withOffsets(ctx context.Context, names []string) (found []string, _ error) {
	pipe, lengths := s.Pipeline(), make([]*redis.IntCmd, len(names))
	for i, name := range names {
		lengths[i] = pipe.HLen(ctx, transfer.OffsetsKey(name))
	}
	// Another type is refused, and so is a name that reads as a board's view.
	if err := s.send(ctx, pipe, anyRefusal); err != nil {
		return nil, err
	}
	hashes := map[string]*redis.MapStringStringCmd{}
	for i, name := range names {
		if n := lengths[i].Val(); n > 0 && n <= maxTopics {
			hashes[name] = pipe.HGetAll(ctx, transfer.OffsetsKey(name))
		}
	}
	if err := s.send(ctx, pipe, wrongType); err != nil {
		return nil, err
	}
	for name, hash := range hashes {
		if transfer.AreOffsets(hash.Val()) {
			found = append(found, name)
		}
	}
	return found, nil
}

// offsetsName reports whether the name for a set's offsets is taken, and if so whether by offsets.
func (s *server) offsetsName(ctx context.Context, set string) (isTaken, byOffsets bool, _ error) {
	n, err := s.Exists(ctx, transfer.OffsetsKey(set)).Result()
	if err != nil || n == 0 {
		return false, false, s.blame(err)
	}
	found, err := s.withOffsets(ctx, []string{set})
	return true, len(found) > 0, err
}

// A fedSet is a sorted set of the source that has offsets.
type fedSet struct {
	name       string
	hasArrived bool
}

// listOffsets adds to the roster the offsets of the sets among some keys, whether or not they match.
func (m *migration) listOffsets(ctx context.Context, names *roster, keys []string) error {
	found, err := m.from.withOffsets(ctx, keys)
	if err != nil {
		return err
	}
	boards, err := m.from.boards(ctx, found)
	if err != nil {
		return err
	}
	for _, name := range found {
		holds, err := m.from.Type(ctx, name).Result()
		if err != nil {
			return m.from.blame(err)
		}
		if kind(holds) != kindSorted || boards[name] {
			continue
		}
		hash := transfer.OffsetsKey(name)
		m.fed[hash] = &fedSet{name: name}
		if err := names.add(hash); err != nil {
			return err
		}
	}
	return nil
}

// copyOffsets copies and verifies those whose sets have arrived.
func (m *migration) copyOffsets(ctx context.Context) error {
	if len(m.fed) == 0 {
		return nil
	}
	var hashes []string
	for _, hash := range slices.Sorted(maps.Keys(m.fed)) {
		set := m.fed[hash]
		if !set.hasArrived {
			m.report(Result{Key: hash, Outcome: OffsetsLeft, Detail: "because its set was not copied"})
			continue
		}
		switch isTaken, byOffsets, err := m.to.offsetsName(ctx, set.name); {
		case err != nil:
			return err
		case isTaken && !byOffsets:
			m.report(Result{Key: hash, Outcome: OffsetsLeft, Detail: "because the destination has other data under that name"})
		default:
			hashes = append(hashes, hash)
		}
	}
	ledger, err := newSpool[entry]()
	if err != nil {
		return err
	}
	defer ledger.close()
	m.ledger = ledger
	m.meter.restart("Copying offsets", 0)
	for batch := range slices.Chunk(hashes, batchKeys) {
		if err := m.copyBatch(ctx, batch); err != nil {
			return err
		}
	}
	return m.verify(ctx)
}

// dropStaleOffsets removes the destination's offsets for sets that have been written and have none
// in the source. Without Replace it only reports them.
func (m *migration) dropStaleOffsets(ctx context.Context, staged []stagedKey) error {
	var sets []string
	for _, key := range staged {
		if key.Type == kindSorted && key.Written && m.fed[transfer.OffsetsKey(key.Name)] == nil {
			sets = append(sets, key.Name)
		}
	}
	stale, err := m.to.withOffsets(ctx, sets)
	if err != nil {
		return err
	}
	pipe := m.to.Pipeline()
	for _, set := range stale {
		if hash := transfer.OffsetsKey(set); m.Replace {
			pipe.Unlink(ctx, hash)
		} else {
			m.report(Result{Key: hash, Outcome: Exists, Detail: "with offsets that the source's set does not have"})
		}
	}
	return m.to.send(ctx, pipe)
}

// findOffsets returns those that a backup has for a sorted set, or nil.
func findOffsets(ctx context.Context, dir string, set *state.Finder) (map[string]string, error) {
	found := &state.Finder{DB: set.DB, Key: transfer.OffsetsKey(set.Key)}
	err := search(ctx, dir, found)
	hash, isHash := found.Value.(*state.Hash)
	if err != nil || !isHash || hash.Len() > maxTopics {
		return nil, err
	}
	fields := map[string]string{}
	for field, value := range hash.From(0) {
		fields[string(field)] = string(value)
	}
	if !transfer.AreOffsets(fields) {
		return nil, nil
	}
	return fields, nil
}

// restoreOffsets adds to the transaction that names a restored set what gives it the backup's offsets, or none.
func (m *migration) restoreOffsets(ctx context.Context, tx redis.Pipeliner, name string, offsets map[string]string) error {
	// A transaction goes on after a refusal, so the set's own must be ruled out first.
	boards, err := m.to.boards(ctx, []string{name})
	if err != nil {
		return err
	}
	hash := transfer.OffsetsKey(name)
	switch isTaken, byOffsets, err := m.to.offsetsName(ctx, name); {
	case err != nil:
		return err
	case boards[name]:
		return fmt.Errorf("the server's %q is a board, and only a board replaces a board: choose another name with --as", name)
	case byOffsets && !m.Replace:
		return fmt.Errorf("the server has a consumer's offsets in %q: add --replace, or choose another name with --as", hash)
	case byOffsets:
		tx.Unlink(ctx, hash)
	case isTaken && offsets != nil:
		return fmt.Errorf("the set has a consumer's offsets, but the server has other data in %q: rename that, or choose another name with --as", hash)
	}
	if offsets != nil {
		tx.HSet(ctx, hash, offsets)
	}
	return nil
}
