package keyspace

import "github.com/rankd/rankd/internal/base/codec"

// A Checkpoint is every database as of one instant, for a snapshot to save at leisure.
//
// It freezes the tables, which is cheap, but not the values, which may be
// millions. Instead a value that is about to be edited is left to the checkpoint, and its
// key gets a clone.
type Checkpoint struct {
	store   *Store
	stripes [stripeCount]frozenStripe
	keys    int
}

type frozenStripe struct {
	tables   [Databases]*table
	replaced []Value // that only the checkpoint still has
}

// Checkpoint starts one, and needs LockAll. There may be only one until it is released.
func (tx *Tx) Checkpoint() *Checkpoint {
	tx.mustBeExclusive()
	c := &Checkpoint{store: tx.store}
	for n := range c.stripes {
		st := &tx.store.stripes[n]
		for db, t := range st.tables {
			if t != nil && t.keys.Len() > 0 {
				c.stripes[n].tables[db] = t.freeze()
				c.keys += t.keys.Len()
			}
		}
		st.frozen = &c.stripes[n]
	}
	return c
}

// preserve gives a key a clone of its value, if the checkpoint has the same one.
func (c *frozenStripe) preserve(s *slot) {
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
func (c *Checkpoint) Len() int { return c.keys }

// Encode writes each key as its database, name, deadline and value, and then calls
// afterKey. Overdue keys are written too: their removal comes later in the log.
func (c *Checkpoint) Encode(e *codec.Encoder, afterKey func()) error {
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
				afterKey()
				if e.Err != nil {
					return e.Err
				}
			}
		}
		c.release(n)
	}
	return nil
}

// Release ends the checkpoint.
func (c *Checkpoint) Release() {
	for n := range c.stripes {
		c.release(n)
	}
}

func (c *Checkpoint) release(n int) {
	st, frozen := &c.store.stripes[n], &c.stripes[n]
	st.mu.Lock()
	st.frozen = nil
	st.mu.Unlock()
	for _, t := range frozen.tables {
		if t != nil {
			t.release()
		}
	}
	for _, value := range frozen.replaced {
		value.Release()
	}
	*frozen = frozenStripe{}
}
