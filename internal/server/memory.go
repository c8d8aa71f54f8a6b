package server

// isOverMaxMemory reports whether the process's live heap is over
// [Tunables.MaxMemory], so that commands that need more must be refused. With no
// limit it costs one atomic load. Near the limit it may wait for a garbage
// collection, and lets go of the client's locks first.
func (c *Client) isOverMaxMemory() bool {
	limit := c.server.Tunables.MaxMemory.Load()
	return limit > 0 && c.server.memory.IsOver(uint64(limit), c.Tx.Unlock)
}
