package keyspace

// Flush removes every key of the databases [from, to), and reports whether there may have
// been any. It needs LockAll.
func (tx *Tx) Flush(from, to int) (found bool) {
	tx.mustBeExclusive()
	for st := range tx.store.each(allStripes) {
		for name, l := range st.listeners.All() {
			if from <= name.DB && name.DB < to && st.tables[name.DB].isBehind([]byte(name.Key)) {
				st.notify(l, Change{By: tx, Flushed: true})
			}
		}
		for db := from; db < to; db++ {
			found, st.tables[db] = found || st.tables[db] != nil, nil
		}
	}
	tx.recent = slot{}
	return found
}

// isBehind reports whether a table, which may be nil, has a key or what it is a view of.
func (t *table) isBehind(key []byte) bool {
	if t == nil {
		return false
	}
	if _, found := t.keys.Find(key); found {
		return true
	}
	id, found := t.keys.Find(LockName(key))
	return found && isTimed(t.value(id))
}

// Swap replaces every key by those of a store that nobody uses, and tells every watcher.
// It needs LockAll.
func (tx *Tx) Swap(other *Store) {
	tx.mustBeExclusive()
	for n := range tx.store.stripes {
		st := &tx.store.stripes[n]
		for _, l := range st.listeners.All() {
			st.notify(l, Change{By: tx, Flushed: true})
		}
		st.tables, st.isBroadcast, st.written = other.stripes[n].tables, false, 0
	}
	tx.recent = slot{}
}
