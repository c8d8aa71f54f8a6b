package state

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/value/board"
	"github.com/rankd/rankd/internal/value/zset"
)

// An Applier repeats records, at start-up or on a follower. It is for one goroutine.
type Applier struct {
	// Deliver, if set, is given the messages in the records.
	Deliver Deliverer

	tx        *Tx
	keys      [][]byte
	sources   []*zset.Set // for the next opBoard
	hasSource bool        // whether the record has any, which may make it long

	// A run of scores for one key, whose cache misses are overlapped.
	scored    operation
	probes    []zset.Probe
	probeRoom [cpucache.Batch]zset.Probe
}

// A Deliverer takes a published message, whose bytes are valid only during the call.
type Deliverer func(isShard bool, channel, message []byte)

// NewApplier returns one that records nothing itself.
func (s *State) NewApplier() *Applier { return &Applier{tx: s.timelessTx()} }

// longRecord is the size from which applying takes about a millisecond.
const longRecord = 64 << 10

// Apply repeats a record under the locks of all its keys, so that no reader sees part of it.
// Watchers are told, but no waiter is served: what one took is in the record.
//
// A malformed record changes nothing. In a sound one, an operation that does not fit the
// state is passed over and reported, which only the loss of an earlier record can cause.
func (a *Applier) Apply(record []byte) (err error) {
	needsAll, err := a.survey(record)
	if err != nil {
		return err
	}
	tx := a.tx
	if needsAll {
		tx.LockAll()
	} else {
		tx.Lock(a.keys)
	}
	defer tx.Unlock()
	if len(record) >= longRecord || a.hasSource {
		tx.Narrow(a.keys)
	}

	var op operation
	for d := codec.NewDecoder(record); op.next(d); {
		if len(a.probes) > 0 && !a.continuesScores(&op) {
			err = cmp.Or(err, a.setScores())
		}
		if op.code != opTime {
			tx.state.noteUnsaved()
		}
		err = cmp.Or(err, a.apply(&op))
	}
	err = cmp.Or(err, a.setScores())
	tx.Listeners().Serve(func(any, []byte) bool { return false })
	return err
}

// survey checks a record's form, and gathers its keys.
func (a *Applier) survey(record []byte) (needsAll bool, _ error) {
	clear(a.keys)
	a.keys, a.sources, a.hasSource = a.keys[:0], nil, false
	var op operation
	d := codec.NewDecoder(record)
	for op.next(d) {
		if op.code < opKey {
			needsAll = needsAll || op.code != opPublish
			continue
		}
		if n := len(a.keys); n == 0 || !bytes.Equal(a.keys[n-1], op.key) {
			a.keys = append(a.keys, op.key)
		}
		a.hasSource = a.hasSource || op.code == opSource || op.code == opRestore
		if op.code == opMove || op.code == opCopy || op.code == opMoveItem || op.code == opRestore {
			a.keys = append(a.keys, op.texts[0])
		}
	}
	return needsAll, d.Err
}

var errMisfit = errors.New("it does not fit what the key holds")

func (a *Applier) apply(op *operation) error {
	tx := a.tx
	switch op.code {
	case opTime:
		return tx.applyTime(op.texts[0])
	case opZone:
		return tx.applyZone(string(op.texts[0]), op.texts[1])
	case opFlush:
		tx.Flush(int(op.numbers[0]), int(op.numbers[1]))
		return nil
	case opPublish:
		if a.Deliver != nil {
			a.Deliver(op.numbers[0] != 0, op.texts[0], op.texts[1])
		}
		return nil
	case opSetScore:
		if len(a.probes) == 0 {
			a.scored, a.probes = *op, a.probeRoom[:0]
		}
		a.probes = append(a.probes, zset.Probe{Member: op.texts[0], Score: op.score, Intent: zset.ToSet})
		return nil
	}
	tx.DB = op.db
	if op.code == opSource || op.code == opBoard {
		return op.blame(a.applyToBoard(op))
	}
	return op.blame(op.applyToKey(tx))
}

func (a *Applier) applyToBoard(op *operation) error {
	tx, sources := a.tx, a.sources
	if op.code == opBoard {
		a.sources = nil
		return tx.ReplayBoard(op.key, func(b *board.Board) error { return b.Replay(&tx.state.time.Load().Time, op.texts[0], sources...) })
	}
	z, isSorted := tx.Get(op.key).(*SortedSet)
	if !isSorted {
		a.sources = nil
		return errMisfit
	}
	a.sources = append(a.sources, &z.Set)
	return nil
}

func (op *operation) blame(err error) error {
	if err != nil {
		return fmt.Errorf("key %.80q in database %d: %w", op.key, op.db, err)
	}
	return nil
}

func (op *operation) applyToKey(tx *Tx) error {
	key, number, text := op.key, op.numbers[0], op.texts[0]
	switch op.code {
	case opDelete:
		tx.Delete(key)
		return nil
	case opSetString:
		tx.SetString(key, text, number)
		return nil
	case opPut:
		value, err := BoardDecoder(board.Decode).decodeValue(codec.NewDecoder(text))
		if err != nil {
			return err
		}
		return tx.Put(key, value, nil)
	case opRestore:
		return tx.applyRestore(key, text)
	case opWriteAt:
		return change(tx, key, func(s *String) { tx.WriteAt(key, s, int(number), text) })
	case opAddMember:
		return change(tx, key, func(s *Set) { tx.AddMembers(key, s, op.texts[:1]) })
	case opSetField:
		return change(tx, key, func(h *Hash) { tx.SetField(key, h, text, op.texts[1]) })
	case opInsertItem, opSetItem, opRemoveEqual, opMoveItem:
		var misfit error
		err := change(tx, key, func(l *List) { misfit = op.applyToList(tx, l) })
		return cmp.Or(err, misfit)
	}
	return op.applyToValue(tx)
}

// applyToValue is for the operations whose key must exist.
func (op *operation) applyToValue(tx *Tx) error {
	value := tx.Edit(op.key)
	z, isSorted := value.(*SortedSet)
	l, isList := value.(*List)
	collection, isCollection := value.(Collection)
	switch {
	case value == nil:
		return errMisfit
	case op.code == opDeadline:
		tx.SetDeadline(op.key, op.numbers[0])
	case op.code == opMove || op.code == opCopy:
		tx.transfer(op.code, op.key, int(op.numbers[0]), op.texts[0])
	case op.code == opRemoveMember && isCollection:
		tx.RemoveMembers(op.key, collection, op.texts[:1])
	case op.code == opRemoveRanks && isSorted && op.numbers[1] <= int64(z.Len()):
		tx.RemoveRanks(op.key, z, int(op.numbers[0]), int(op.numbers[1]))
	case op.code == opRemoveRanks && isList && op.numbers[1] <= int64(l.Len()):
		tx.RemoveItems(op.key, l, int(op.numbers[0]), int(op.numbers[1]))
	default:
		return errMisfit
	}
	return nil
}

// change passes on a key's value for writing, or a new one if the key is missing.
func change[T any, P interface {
	*T
	keyspace.Value
}](tx *Tx, key []byte, write func(P)) error {
	switch value := tx.Edit(key).(type) {
	case nil:
		write(new(T))
	case P:
		write(value)
	default:
		return errMisfit
	}
	return nil
}

func (a *Applier) continuesScores(op *operation) bool {
	return op.code == opSetScore && len(a.probes) < len(a.probeRoom) && op.db == a.scored.db && bytes.Equal(op.key, a.scored.key)
}

func (a *Applier) setScores() error {
	tx, key, probes := a.tx, a.scored.key, a.probes
	if len(probes) == 0 {
		return nil
	}
	tx.DB, a.probes = a.scored.db, nil
	return a.scored.blame(change(tx, key, func(z *SortedSet) {
		if len(probes) > 1 {
			z.Prefetch(probes)
		}
		for _, p := range probes {
			z.Add(p.Member, p.Score)
		}
		tx.Save(key, z)
	}))
}
