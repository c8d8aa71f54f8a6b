package board

import (
	"slices"
	"sync"
)

// A Cache bounds the memory of the merged ranges of all the boards of a server. It needs none of
// their locks, and is safe for concurrent use.
type Cache struct {
	// Limit gives the bytes that they may take. The latest stays even if it is larger.
	Limit func() int

	mu     sync.Mutex
	merges []*merge // oldest first
	size   int
}

func (c *Cache) add(m *merge) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.size += m.size
	if limit := c.Limit(); c.size > limit {
		// Down to less than the limit, so that many small ones do not each cost a pass.
		c.dropIf(func(old *merge) bool { return old.fold() == nil })
		c.dropIf(func(old *merge) bool { return c.size > limit-limit/8 && old.isRead.Load() })
	}
	c.merges = append(c.merges, m)
}

func (c *Cache) dropIf(isUnwanted func(*merge) bool) (dropped bool) {
	before := len(c.merges)
	c.merges = slices.DeleteFunc(c.merges, func(m *merge) bool {
		if !isUnwanted(m) {
			return false
		}
		m.drop()
		c.size -= m.size
		return true
	})
	return len(c.merges) < before
}

// DropIdle drops those that nobody has asked for since it was last called.
func (c *Cache) DropIdle() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dropIf(func(m *merge) bool { return !m.isWanted.Swap(false) })
}

// Clear drops them all, and reports whether there were any.
func (c *Cache) Clear() (dropped bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.dropIf(func(*merge) bool { return true })
}
