package state

import (
	"encoding/hex"

	"github.com/zeebo/xxh3"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/keyspace"
)

// A Digest is a hash of all state. It does not depend on how that lies in memory, on what has
// been read, or on whether it came from a snapshot. It guards against accidents, not forgery.
type Digest [16]byte

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// A factSum hashes facts in any order.
type factSum xxh3.Uint128

func (sum *factSum) add(fact []byte) {
	h := xxh3.Hash128(fact)
	sum.Hi, sum.Lo = sum.Hi+h.Hi, sum.Lo+h.Lo
}

// Digest goes through every member with every key locked. The caller must hold no lock.
func (s *State) Digest() Digest {
	var all factSum
	var e codec.Encoder
	s.each(func(db int, key []byte, deadline int64, value keyspace.Value) {
		var members factSum
		value.Digest(members.add)
		e.Buffer = e.Buffer[:0]
		e.Uint(uint64(db))
		e.Bytes(key)
		e.Int(deadline)
		e.Bytes([]byte(KindOf(value)))
		e.Uint(members.Hi)
		e.Uint(members.Lo)
		all.add(e.Buffer)
	}, func(t *recordedTime) { all.add(t.encode()) })
	return xxh3.Uint128(all).Bytes()
}

// EachValue visits the value of every key, overdue or not. The caller must hold no lock.
func (s *State) EachValue(visit func(db int, value keyspace.Value)) {
	s.each(func(db int, _ []byte, _ int64, value keyspace.Value) { visit(db, value) }, func(*recordedTime) {})
}

func (s *State) each(visitKey func(db int, key []byte, deadline int64, value keyspace.Value), visitTime func(*recordedTime)) {
	tx := s.timelessTx()
	tx.LockAll()
	defer tx.Unlock()
	tx.eachBoard(func([]byte, *Board) {})
	for tx.DB = range keyspace.Databases {
		for key := range tx.Database().Keys {
			deadline, _ := tx.Deadline(key)
			visitKey(tx.DB, key, deadline, tx.Get(key))
		}
	}
	visitTime(s.time.Load())
}
