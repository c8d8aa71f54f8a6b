package keyspace

// A Census counts what a store holds.
type Census struct {
	Keys, Expiring [Databases]int
	// Timed is how many values are [Timed].
	Timed int
	// Expired is how many keys have been removed for their deadlines so far.
	Expired int64
}

// Census counts the whole store, and needs either LockAll or no lock at all.
// With none it visits one stripe at a time: it waits for no long command, and
// may count half of one.
func (tx *Tx) Census() (c Census) {
	for st := range tx.store.each(allStripes) {
		if !tx.exclusive {
			st.mu.Lock()
		}
		c.add(st)
		if !tx.exclusive {
			st.mu.Unlock()
		}
	}
	return c
}

func (c *Census) add(st *stripe) {
	c.Expired += st.expired
	for db, t := range st.tables {
		if t != nil {
			c.Keys[db] += t.keys.Len()
			c.Expiring[db] += t.deadlines.len
			c.Timed += t.chores.len
		}
	}
}

// Total returns the number of keys in all databases.
func (c Census) Total() (n int) {
	for _, keys := range c.Keys {
		n += keys
	}
	return n
}
