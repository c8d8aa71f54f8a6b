package engine

import (
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/persist"
)

// A Checkup is what could be read from a folder, whole or not. The folder is
// locked until Close.
type Checkup struct {
	persist.Contents
	// KeysFromSnapshot is how many keys the snapshot yielded.
	KeysFromSnapshot int

	engine     *Engine
	inspection *persist.Inspection
}

// Check loads all that is sound in a folder, and changes nothing.
func Check(options Options, folder Folder) (*Checkup, error) {
	e := newEngine(options)
	l := e.newLoader(folder)
	inspection, err := persist.Inspect(folder.Dir, e.persistOptions(folder), l)
	if err != nil {
		return nil, err
	}
	return &Checkup{Contents: inspection.Contents, KeysFromSnapshot: l.endSnapshot(), engine: e, inspection: inspection}, nil
}

// Each visits the value of every key, including any that have since expired.
func (c *Checkup) Each(visit func(db int, value keyspace.Value)) {
	tx := c.engine.store.NewTx(beforeEveryDeadline)
	tx.LockAll()
	defer tx.Unlock()
	for tx.DB = range keyspace.Databases {
		for key := range tx.Keys {
			visit(tx.DB, tx.Get(key))
		}
	}
}

// Repair makes the folder hold what was loaded. It returns the directory in which
// it has kept the original files.
func (c *Checkup) Repair() (originals string, err error) {
	tx := c.engine.NewTx()
	tx.LockAll()
	cut := tx.Cut()
	tx.Unlock()
	defer cut.Release()
	summary := persist.Summary{Time: c.engine.Now(), Items: int64(cut.Len())}
	return c.inspection.Rebuild(summary, func(w *persist.SnapshotWriter) error { return c.engine.writeCut(cut, w) })
}

// Close unlocks the folder.
func (c *Checkup) Close() error { return c.inspection.Close() }
