package script

import (
	"bytes"
	"container/list"
	"sync"
)

// So many scripts that nobody has loaded by name, with so many bytes of source, stay compiled.
const (
	maxEvictable      = 500
	maxEvictableBytes = 16 << 20
)

// A Cache holds scripts by their hashes. It is safe for concurrent use. The zero value is empty.
type Cache struct {
	mu        sync.Mutex
	entries   map[string]*entry
	evictable list.List // of entries, the latest used first
	size      int       // of those
	evicted   int64
}

type entry struct {
	*Script
	element *list.Element // nil if it is kept until a flush
}

// Find takes a hash in either letter case, and returns nil if it has no such script.
func (c *Cache) Find(sha []byte) *Script {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[string(sha)]
	if e == nil {
		e = c.entries[string(bytes.ToLower(sha))]
	}
	if e == nil {
		return nil
	}
	if e.element != nil {
		c.evictable.MoveToFront(e.element)
	}
	return e.Script
}

// Load compiles a script unless it is in the cache, and calls beforeCompiling first. It may be
// called by any goroutine.
func (e *Engine) Load(source []byte, isKept bool, beforeCompiling func()) (s *Script, err error) {
	sha := hash(source)
	s = e.Cache.Find([]byte(sha))
	if s == nil {
		beforeCompiling()
		s, err = e.compile(string(source), sha)
	}
	if err == nil {
		e.Cache.add(s, isKept)
	}
	return s, err
}

func (c *Cache) add(s *Script, isKept bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[string]*entry{}
	}
	e := c.entries[s.SHA]
	if e == nil {
		e = &entry{Script: s}
		c.entries[s.SHA], e.element = e, c.evictable.PushFront(e)
		c.size += s.size
	}
	if isKept && e.element != nil {
		c.unlist(e)
	}
	for c.evictable.Len() > maxEvictable || c.size > maxEvictableBytes {
		oldest := c.evictable.Back().Value.(*entry)
		c.unlist(oldest)
		delete(c.entries, oldest.SHA)
		c.evicted++
	}
}

func (c *Cache) unlist(e *entry) {
	c.evictable.Remove(e.element)
	e.element = nil
	c.size -= e.size
}

// Flush forgets every script.
func (c *Cache) Flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries, c.size = nil, 0
	c.evictable.Init()
}

// Counts returns how many scripts it has, and how many it has evicted.
func (c *Cache) Counts() (cached int, evicted int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.entries), c.evicted
}
