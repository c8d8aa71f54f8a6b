package command

import (
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
)

// A collection is a value whose key goes when its last member does.
type collection = keyspace.Value

// A missing key reads as one of these. Nothing may write to them.
var (
	noSortedSet = new(state.SortedSet)
	noPlainSet  = new(state.Set)
	noString    = new(state.String)
	noList      = new(state.List)
	noHash      = new(state.Hash)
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
func readSorted(c *Call, key []byte) (*state.SortedSet, error) { return readScores(c, key, nil) }

// readScores is readSorted by way of readSome.
func readScores(c *Call, key []byte, members [][]byte) (*state.SortedSet, error) {
	value, err := readSome(c, key, members)
	if err != nil {
		return noSortedSet, err
	}
	return as(value, noSortedSet)
}

// readAs returns a key's value for reading, as a type that no view has.
func readAs[T keyspace.Value](c *Call, key []byte, missing T) (T, error) {
	value := c.Tx.Get(key)
	if value == nil && isView(c, key) {
		return missing, errWrongType
	}
	return as(value, missing)
}

func readSet(c *Call, key []byte) (*state.Set, error) { return readAs(c, key, noPlainSet) }

// editSorted returns a key's value for writing. For a missing key
// that is a new, empty value, and for a board it is errBoardWrite.
func editSorted(c *Call, key []byte) (*state.SortedSet, error) {
	value := c.Tx.Edit(key)
	z, err := as[*state.SortedSet](value, nil)
	if _, isBoard := value.(*state.Board); isBoard {
		return nil, errBoardWrite
	} else if z == nil {
		z = new(state.SortedSet)
	}
	return z, err
}

// editAs is editSorted for a type that no board has.
func editAs[T any, P interface {
	*T
	keyspace.Value
}](c *Call, key []byte) (P, error) {
	value, err := as[P](c.Tx.Edit(key), nil)
	if value == nil {
		value = new(T)
	}
	return value, err
}

func editSet(c *Call, key []byte) (*state.Set, error) { return editAs[state.Set](c, key) }

// store replaces whatever a key holds, deadline and all, and answers the new size.
func store(c *Call, key []byte, value collection) error {
	if err := c.Tx.Put(key, value, c.reserveMore); err != nil {
		return err
	}
	return c.Answer(value.Len())
}

// freezeSources prepares a merge that will handle so many members. If they are
// many, it swaps the sources for frozen views and lets go of every key but the
// destinations, so that the sources take writes meanwhile. Call release after.
func freezeSources[T collection](c *Call, members int, sources []T, destinations [][]byte) (release func()) {
	if !freezes(c, members) {
		c.ExpectWork(members)
		return func() {}
	}
	c.Tx.EndCommand()
	views := map[keyspace.Value]T{}
	for i, source := range sources {
		if _, named := views[source]; !named {
			views[source] = source.Clone().(T)
		}
		sources[i] = views[source]
	}
	c.Tx.Narrow(destinations)
	return func() {
		for _, view := range views {
			view.Release()
		}
	}
}

// freezes tells what freezeSources does. A transaction keeps all its keys to the end.
func freezes(c *Call, members int) bool { return members >= LongWork && !c.InTransaction }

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
