package board

import (
	"crypto/rand"
	"encoding/binary"

	"github.com/dchest/siphash"
)

// A board remembers IDs and OFFs for DEDUP, each as the fingerprint of a pair: the member, and the
// ID or the voter. A fingerprint is 96 bits of SipHash, so among a billion the chance that
// a new one is taken for another is 10^-20. The key is the board's own and random, so that
// nobody can aim for that.
type recent struct {
	key  hashKey
	ids  *memory[struct{}]
	offs *memory[int64] // votes that were taken back, with their own times
}

type hashKey [16]byte

// noRecent is what a board has until it needs a key. Nothing may write to it.
var noRecent recent

// appendPair encodes a member together with an event's ID or a voter.
func appendPair(buffer, member, other []byte) []byte {
	return append(append(binary.AppendUvarint(buffer, uint64(len(member))), member...), other...)
}

func (r *recent) fingerprintOf(pair []byte) (f fingerprint) {
	low, high := siphash.Hash128(binary.LittleEndian.Uint64(r.key[:]), binary.LittleEndian.Uint64(r.key[8:]), pair)
	binary.LittleEndian.PutUint64(f[:], low)
	binary.LittleEndian.PutUint32(f[8:], uint32(high))
	if f == (fingerprint{}) {
		f[0] = 1
	}
	return f
}

func (r *recent) fingerprint(member, other []byte) fingerprint {
	return r.fingerprintOf(appendPair(make([]byte, 0, 128), member, other))
}

// needKey gives the board a key, unless it has one.
func (b *Board) needKey() {
	if b.recent == &noRecent {
		var key hashKey
		_, _ = rand.Read(key[:]) // which never fails
		b.setKey(key)
	}
}

func (b *Board) remembersID(member, id []byte) bool {
	if b.recent.ids == nil {
		return false
	}
	_, found := b.recent.ids.get(b.recent.fingerprint(member, id), b.horizons().forgottenBy)
	return found
}

func (b *Board) rememberID(member, id []byte) {
	b.needKey()
	b.remember(b.recent.fingerprint(member, id))
}

// lastOff returns the time of a voter's OFF, or 0 if none is remembered.
func (b *Board) lastOff(member, voter []byte) (at int64) {
	if b.recent.offs != nil {
		at, _ = b.recent.offs.get(b.recent.fingerprint(member, voter), b.horizons().forgottenBy)
	}
	return at
}

// rememberOff needs a key.
func (b *Board) rememberOff(member, voter []byte, at int64) {
	b.recent.offs = b.recent.offs.add(b.recent.fingerprint(member, voter), at, b.clock)
	b.schedulePair(b.clock)
}

func (b *Board) forgetOff(member, voter []byte) {
	if b.recent.offs != nil {
		b.recent.offs.remove(b.recent.fingerprint(member, voter))
	}
}

// discardPairs removes at once the pairs that a shorter DEDUP has made forgotten, and that
// would otherwise be hidden. wasForgottenBy is the horizon under the old DEDUP.
func (b *Board) discardPairs(wasForgottenBy int64) {
	after, through := max(wasForgottenBy, b.trustedHorizons().forgottenBy), b.horizons().forgottenBy
	b.recent.ids.removeBetween(after, through)
	b.recent.offs.removeBetween(after, through)
}

func (r *recent) oldest() int64 { return min(r.ids.oldest(), r.offs.oldest()) }

// free frees up to limit of each kind that arrived by an instant.
func (r *recent) free(through int64, limit int) {
	r.ids, r.offs = r.ids.free(through, limit), r.offs.free(through, limit)
}

// redate moves what is later than an instant to it.
func (r *recent) redate(now int64) {
	if r != &noRecent {
		r.ids = r.ids.redated(now, func(none struct{}) struct{} { return none })
		r.offs = r.offs.redated(now, func(at int64) int64 { return min(at, now) })
	}
}

func (r *recent) clone() *recent {
	if r == &noRecent {
		return r
	}
	return &recent{r.key, r.ids.clone(), r.offs.clone()}
}

func (r *recent) release() {
	r.ids.release()
	r.offs.release()
}
