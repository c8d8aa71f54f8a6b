package command

import (
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/value/set"
	"github.com/rankd/rankd/zset"
)

// A collection is a value whose key goes when its last member does.
type collection = keyspace.Value

type sortedSet struct{ zset.Set }

func (*sortedSet) Type() string            { return "zset" }
func (z *sortedSet) Clone() keyspace.Value { return &sortedSet{*z.Set.Clone()} }

type plainSet struct{ set.Set }

func (*plainSet) Type() string            { return "set" }
func (s *plainSet) Clone() keyspace.Value { return &plainSet{*s.Set.Clone()} }

// A missing key reads as one of these. Nothing may write to them.
var (
	noSortedSet = new(sortedSet)
	noPlainSet  = new(plainSet)
	noString    = new(stringValue)
	noHash      = new(hashValue)
)

func as[T keyspace.Value](value keyspace.Value, missing T) (T, error) {
	typed, ok := value.(T)
	switch {
	case ok:
		return typed, nil
	case value == nil:
		return missing, nil
	}
	return missing, errWrongType
}

// readSorted takes a sorted set, a board or a view.
func (c *Client) readSorted(key []byte) (*sortedSet, error) {
	value, err := c.read(key)
	if err != nil {
		return noSortedSet, err
	}
	return as(value, noSortedSet)
}

// readAs returns a key's value for reading, as a type that no view has.
func readAs[T keyspace.Value](c *Client, key []byte, missing T) (T, error) {
	value := c.Tx.Get(key)
	if value == nil && c.isView(key) {
		return missing, errWrongType
	}
	return as(value, missing)
}

func (c *Client) readSet(key []byte) (*plainSet, error) { return readAs(c, key, noPlainSet) }

// editSorted returns a key's value for writing; pass it to save afterwards. For a
// missing key that is a new, empty value, and for a board it is errBoardWrite.
func (c *Client) editSorted(key []byte) (*sortedSet, error) {
	value := c.Tx.Edit(key)
	z, err := as[*sortedSet](value, nil)
	if _, isBoard := value.(*boardValue); isBoard {
		return nil, errBoardWrite
	} else if z == nil {
		z = new(sortedSet)
	}
	return z, err
}

// editAs is editSorted for a type that no board has.
func editAs[T any, P interface {
	*T
	keyspace.Value
}](c *Client, key []byte) (P, error) {
	value, err := as[P](c.Tx.Edit(key), nil)
	if value == nil {
		value = new(T)
	}
	return value, err
}

func (c *Client) editSet(key []byte) (*plainSet, error) { return editAs[plainSet](c, key) }

// save completes a change to a collection: it creates the key if the collection
// is new, and deletes it if the collection is empty.
func save(tx *keyspace.Tx, key []byte, value collection) {
	switch {
	case value.Len() == 0:
		tx.Delete(key)
	case tx.Get(key) == nil:
		tx.Put(key, value, keyspace.Never)
	default:
		tx.Changed(key)
	}
}

// saveAndCount saves a collection if some members changed, and answers how many.
func (c *Client) saveAndCount(key []byte, value collection, changed int) error {
	if changed > 0 {
		save(c.Tx, key, value)
	}
	return c.answer(changed)
}

// store replaces whatever a key holds, deadline and all, and answers the new size.
func (c *Client) store(key []byte, value collection) error {
	if value.Len() == 0 {
		c.Tx.Delete(key)
	} else {
		c.Tx.Put(key, value, keyspace.Never)
	}
	return c.answer(value.Len())
}

// freezeSources prepares a merge that will handle so many members. If they are
// many, it swaps the sources for frozen views and lets go of every key but the
// destinations, so that the sources take writes meanwhile. Call release after.
func freezeSources[T collection](c *Client, members int, sources []T, destinations [][]byte) (release func()) {
	if members < longWork || c.inExec { // which keeps all its keys to the end
		c.expectWork(members)
		return func() {}
	}
	// A destination that has expired must say so in the log before the merge does.
	for _, key := range destinations {
		c.Tx.Get(key)
		c.recordNow()
	}
	c.Tx.Commit()
	views := map[keyspace.Value]T{}
	for i, source := range sources {
		if _, named := views[source]; !named {
			views[source] = source.Clone().(T)
		}
		sources[i] = views[source]
	}
	c.Tx.StepAside(destinations)
	return func() {
		for _, view := range views {
			view.Release()
		}
	}
}

// An operation is one of the three merges.
type operation uint8

const (
	union operation = iota
	intersection
	difference
)

// mergeWork estimates how many members a merge will handle.
func mergeWork[T collection](op operation, sources []T) int {
	total, smallest := 0, sources[0].Len()
	for _, source := range sources {
		total, smallest = total+source.Len(), min(smallest, source.Len())
	}
	switch op {
	case intersection:
		return min(total, smallest*len(sources))
	case difference:
		return min(total, sources[0].Len()*len(sources))
	}
	return total
}
