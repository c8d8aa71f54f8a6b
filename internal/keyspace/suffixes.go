package keyspace

import (
	"hash/maphash"
	"maps"
)

// suffixCounts counts the keys that go on past their lock names, by a hash of those names.
type suffixCounts struct {
	byHash map[uint32]int32
	peak   int // of its length, which is what a Go map keeps the memory for
}

// suffixHash takes the half of the hash that does not pick the stripe.
func suffixHash(lockName []byte) uint32 { return uint32(maphash.Bytes(seed, lockName) >> 32) }

// mayHave reports false only if no such key has this lock name.
func (c *suffixCounts) mayHave(lockName []byte) bool { return c.byHash[suffixHash(lockName)] > 0 }

// count counts a key in or out, if it is such a key.
func (c *suffixCounts) count(key []byte, change int32) {
	name := LockName(key)
	if len(name) == len(key) {
		return
	}
	if c.byHash == nil {
		c.byHash = map[uint32]int32{}
	}
	hash := suffixHash(name)
	if n := c.byHash[hash] + change; n > 0 {
		c.byHash[hash], c.peak = n, max(c.peak, len(c.byHash))
		return
	}
	delete(c.byHash, hash)
	const small = 8
	if n := len(c.byHash); c.peak > small && n < c.peak/4 {
		smaller := make(map[uint32]int32, n)
		maps.Copy(smaller, c.byHash)
		c.byHash, c.peak = smaller, n
	}
}
