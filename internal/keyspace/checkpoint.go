package keyspace

import (
	"sync/atomic"

	"github.com/rankd/rankd/internal/base/codec"
)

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
	replaced []*replacedValue
	next     *frozenStripe // of another checkpoint
}

// A replacedValue is one that only checkpoints still have.
type replacedValue struct {
	Value
	holders atomic.Int32
}

// Checkpoint starts one, and needs LockAll. There may be several at once.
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
		c.stripes[n].next, st.frozen = st.frozen, &c.stripes[n]
	}
	return c
}

// preserve gives a key a clone of its value, if this checkpoint or a next has the same one.
func (c *frozenStripe) preserve(s *slot) {
	var old *replacedValue
	for value := s.table().value(s.id); c != nil; c = c.next {
		if !c.has(s, value) {
			continue
		}
		if old == nil {
			old = &replacedValue{Value: value}
			*s.table().values.Edit(s.id) = value.Clone()
		}
		old.holders.Add(1)
		c.replaced = append(c.replaced, old)
	}
}

func (c *frozenStripe) has(s *slot, value Value) bool {
	frozen := c.tables[s.db]
	if frozen == nil {
		return false
	}
	id, found := frozen.keys.Find(s.key)
	return found && frozen.value(id) == value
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
	for link := &st.frozen; *link != nil; link = &(*link).next {
		if *link == frozen {
			*link = frozen.next
			break
		}
	}
	st.mu.Unlock()
	for _, t := range frozen.tables {
		if t != nil {
			t.release()
		}
	}
	for _, value := range frozen.replaced {
		holders := value.holders.Add(-1)
		if holders == 0 {
			value.Release()
		}
	}
	*frozen = frozenStripe{}
}
