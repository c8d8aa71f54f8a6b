package server

import "math"

// isOverMaxMemory reports whether the process's live heap is over
// [Tunables.MaxMemory], so that commands that need more must be refused. With no
// limit it costs one atomic load. Near the limit it may wait for a garbage
// collection, and lets go of the client's locks first.
func (c *Client) isOverMaxMemory() bool {
	limit := c.server.Tunables.MaxMemory.Load()
	return limit > 0 && c.server.memory.IsOver(uint64(limit), c.Tx.Unlock)
}

// IsOverMaxMemory reports whether a write that needs memory would be refused now. Near the
// limit it may wait for a garbage collection, so the caller must have no key locked.
func (s *Server) IsOverMaxMemory() bool {
	limit := s.Tunables.MaxMemory.Load()
	return limit > 0 && s.memory.IsOver(uint64(limit), func() {})
}

// readBudget is the working memory that long reads share.
func (s *Server) readBudget() int {
	const withNoLimit = 256 << 20
	if limit := s.Tunables.MaxMemory.Load(); limit > 0 {
		return int(min(limit/2, math.MaxInt/4))
	}
	return withNoLimit
}

// mergeBudget is what the merged ranges of all boards may keep between reads.
func (s *Server) mergeBudget() int { return s.readBudget() / 2 }
