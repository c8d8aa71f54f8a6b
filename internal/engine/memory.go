package engine

// IsOutOfMemory reports whether the process's live heap is over
// [Tunables.MaxMemory], so that commands that need more must be refused. With no
// limit it costs one atomic load. Near the limit it may wait for a garbage
// collection, and calls unlock first.
func (e *Engine) IsOutOfMemory(unlock func()) bool {
	limit := e.Tunables.MaxMemory.Load()
	return limit > 0 && e.memory.IsOver(uint64(limit), unlock)
}

// NoteFreed tells IsOutOfMemory that a command may have removed data.
func (e *Engine) NoteFreed() { e.memory.NoteFreed() }

// largeHeap is several times the cache that a core has to itself.
const largeHeap = 8 << 20

// IsHeapLarge reports whether, as of the latest collection, values are likely to be out of the cache.
func (e *Engine) IsHeapLarge() bool { return e.isHeapLarge.Load() }
