package state

import (
	"slices"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/keyspace"
)

// A value that these methods take is the key's own, from Edit, or a new and empty one if
// the key is missing.

// Save completes a change to a value: it creates the key if the value is new, and deletes
// it if the value is empty.
func (tx *Tx) Save(key []byte, value keyspace.Value) {
	switch {
	case value.Len() == 0:
		tx.Tx.Delete(key)
	case tx.Get(key) == nil:
		tx.Tx.Put(key, value, keyspace.Never)
	default:
		tx.Changed(key)
	}
}

// NoteScore records that a member of a sorted set has been given a score. The caller makes
// that change itself, so as to look the member up only once, and then calls Save.
func (tx *Tx) NoteScore(key, member []byte, score float64) {
	if e := tx.note(opSetScore, key); e != nil {
		e.Bytes(member)
		e.Float(score)
	}
}

// RemoveRanks removes the ranks [from, to) of a sorted set.
func (tx *Tx) RemoveRanks(key []byte, z *SortedSet, from, to int) {
	if from >= to {
		return
	}
	z.RemoveRange(from, to)
	tx.noteRemoval(key, z, from, to)
}

func (tx *Tx) noteRemoval(key []byte, value keyspace.Value, from, to int) {
	tx.Save(key, value)
	if e := tx.note(opRemoveRanks, key); e != nil {
		e.Int(int64(from))
		e.Int(int64(to))
	}
}

// AddMembers adds to a set, and returns how many were new.
func (tx *Tx) AddMembers(key []byte, s *Set, members [][]byte) (added int) {
	added = s.Add(members...)
	if added == 0 {
		return 0
	}
	tx.Save(key, s)
	for _, member := range members {
		if e := tx.note(opAddMember, key); e != nil {
			e.Bytes(member)
		}
	}
	return added
}

// SetField gives a field of a hash a value.
func (tx *Tx) SetField(key []byte, h *Hash, field, value []byte) {
	h.Set(field, value)
	tx.Save(key, h)
	tx.noteField(key, field, value)
}

func (tx *Tx) noteField(key, field, value []byte) {
	if e := tx.note(opSetField, key); e != nil {
		e.Bytes(field)
		e.Bytes(value)
	}
}

// SetFields stores pairs of a field and its value in a hash, and returns how many were new.
func (tx *Tx) SetFields(key []byte, h *Hash, pairs [][]byte) (added int) {
	added = h.SetAll(pairs)
	tx.Save(key, h)
	for pair := range slices.Chunk(pairs, 2) {
		tx.noteField(key, pair[0], pair[1])
	}
	return added
}

// A Collection is a sorted set, a set or a hash.
type Collection interface {
	keyspace.Value
	Remove(member []byte) (found bool)
	// prefetchMembers takes up to [cpucache.Batch].
	prefetchMembers(members [][]byte)
}

// RemoveMembers returns how many it found.
func (tx *Tx) RemoveMembers(key []byte, from Collection, members [][]byte) (removed int) {
	for batch := range slices.Chunk(members, cpucache.Batch) {
		if len(batch) > 1 {
			from.prefetchMembers(batch)
		}
		for _, member := range batch {
			found := from.Remove(member)
			if !found {
				continue
			}
			removed++
			if e := tx.note(opRemoveMember, key); e != nil {
				e.Bytes(member)
			}
		}
	}
	if removed > 0 {
		tx.Save(key, from)
	}
	return removed
}

// KeepDeadline stands for whatever deadline a key has.
const KeepDeadline = -1

// SetString makes a key hold text until a deadline, in place of whatever it held.
func (tx *Tx) SetString(key, text []byte, deadline int64) {
	var s *String
	_, isReused := tx.Get(key).(*String) // Edit would clone another type for nothing
	if isReused {
		s = tx.Edit(key).(*String)
	} else {
		s = newString(len(text))
	}
	s.Text.Set(text)
	switch {
	case deadline != KeepDeadline:
		tx.Tx.Put(key, s, deadline)
	case isReused:
		tx.Changed(key)
	default:
		kept, _ := tx.Deadline(key)
		tx.Tx.Put(key, s, kept)
	}
	if e := tx.note(opSetString, key); e != nil {
		e.Int(deadline)
		e.Bytes(text)
	}
}

// MaxString is the length of the longest string, as in Redis.
const MaxString = 512 << 20

// WriteAt overwrites part of a string, and fills any gap with zeros.
func (tx *Tx) WriteAt(key []byte, s *String, offset int, text []byte) {
	s.Text.WriteAt(text, offset)
	tx.Save(key, s)
	if e := tx.note(opWriteAt, key); e != nil {
		e.Int(int64(offset))
		e.Bytes(text)
	}
}
