package keyspace

import "github.com/rankd/rankd/internal/base/codec"

// A Cut is every database as of one instant, for a snapshot to save at leisure.
//
// It freezes the tables, which is cheap, but not the values, which may be
// millions. Instead a value that is about to be edited is left to the cut, and its
// key gets a clone.
type Cut struct {
	store   *Store
	stripes [stripeCount]stripeCut
	keys    int
}

type stripeCut struct {
	tables   [Databases]*table
	replaced []Value // that only the cut still has
}

// Cut starts a cut, and needs LockAll. There may be only one until it is released.
func (tx *Tx) Cut() *Cut {
	c := &Cut{store: tx.store}
	for n := range c.stripes {
		st := &tx.store.stripes[n]
		for db, t := range st.tables {
			if t != nil && t.keys.Len() > 0 {
				c.stripes[n].tables[db] = t.freeze()
				c.keys += t.keys.Len()
			}
		}
		st.cut = &c.stripes[n]
	}
	return c
}

// preserve gives a key a clone of its value, if the cut has the same one.
func (c *stripeCut) preserve(s *slot) {
	frozen, value := c.tables[s.db], s.table().value(s.id)
	if frozen == nil {
		return
	}
	if id, found := frozen.keys.Find(s.key); found && frozen.value(id) == value {
		*s.table().values.Edit(s.id) = value.Clone()
		c.replaced = append(c.replaced, value)
	}
}

// Len returns the number of keys.
func (c *Cut) Len() int { return c.keys }

// Encode writes each key as its database, name, deadline and value, and then calls
// afterKey. Expired keys are written too: their removal comes later in the log.
func (c *Cut) Encode(e *codec.Encoder, afterKey func()) error {
	for n := range c.stripes {
		for db, t := range c.stripes[n].tables {
			if t == nil {
				continue
			}
			for id := range t.keys.From(0) {
				e.Uint(uint64(db))
				e.Bytes(t.keys.Name(id))
				e.Uint(uint64(t.deadline(id)))
				t.value(id).Encode(e)
				if afterKey(); e.Err != nil {
					return e.Err
				}
			}
		}
		c.release(n)
	}
	return nil
}

// Release ends the cut.
func (c *Cut) Release() {
	for n := range c.stripes {
		c.release(n)
	}
}

func (c *Cut) release(n int) {
	st, cut := &c.store.stripes[n], &c.stripes[n]
	st.mu.Lock()
	st.cut = nil
	st.mu.Unlock()
	for _, t := range cut.tables {
		if t != nil {
			t.release()
		}
	}
	for _, value := range cut.replaced {
		value.Release()
	}
	*cut = stripeCut{}
}
