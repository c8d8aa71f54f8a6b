package zset

import (
	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/hashindex"
)

// A tree that has its dictionary to itself holds every ID, and keeps places in a
// column: 4 bytes a member. One that shares its dictionary may hold a thousand
// IDs out of millions, so it keeps them in a hash index: 7 bytes a member.
//
// If it holds most of them, as a board's all-time ranking does, a column is again smaller, and a
// write is quicker. That column has each place's complement, so that zero is nowhere.

const (
	// A smaller tree would leave too much of a column's pages unused.
	columnFrom = 4096
	// A larger one keeps the form that it has, since a change visits every member under the lock.
	toColumnUpTo, toIndexUpTo = 1 << 19, 1 << 17
	// maxColumnWaste is the bytes of column, for each member, at which it gives way to an index.
	maxColumnWaste = 24
)

func (t *tree) deservesColumn(members int) bool {
	return members >= columnFrom && 5*members >= 3*t.names.Len()
}

// fitPlaces follows a change in the number of members.
func (t *tree) fitPlaces() {
	switch {
	case !t.sharesNames:
		return
	case t.isIndexed && t.len <= toColumnUpTo && t.deservesColumn(t.len):
	case !t.isIndexed && t.len <= toIndexUpTo && t.dense.Size() > maxColumnWaste*t.len && !t.deservesColumn(2*t.len):
	default:
		return
	}
	t.dense.Release()
	t.sparse.Release()
	t.preparePlaces(t.len)
	for node := range t.leafCount {
		l := t.leaves.At(node)
		_, count := t.child(*t.leafUps.At(node))
		for _, slot := range l.order[:count] {
			t.setPlace(l.ids[slot], placeIn(node, int(slot)))
		}
	}
}

// preparePlaces chooses the form for a tree that shares its names, and has no places yet.
func (t *tree) preparePlaces(members int) {
	t.isIndexed = !t.deservesColumn(members)
	if t.isIndexed && members > 0 {
		t.sparse.Reserve(members)
	}
}

// HashID spreads IDs over all 64 bits.
func HashID(id dict.ID) uint64 {
	hash := uint64(id) * 0x9e3779b97f4a7c15
	return hash ^ hash>>32
}

// placeKeys is a tree as its index of places sees it.
type placeKeys tree

func (k *placeKeys) HashAll(places []uint32, hashes []uint64) {
	for i, at := range places {
		hashes[i] = HashID((*tree)(k).idAt(place(at)))
	}
}

// placeOf returns the place of an ID of the dictionary, or nowhere.
func (t *tree) placeOf(id dict.ID) place {
	switch {
	case !t.sharesNames:
		return *t.dense.At(id)
	case t.isIndexed:
	case t.dense.Has(id):
		return ^*t.dense.At(id)
	default:
		return nowhere
	}
	at, found := t.sparse.Find(HashID(id), func(at uint32) bool { return t.idAt(place(at)) == id })
	if !found {
		return nowhere
	}
	return place(at)
}

// placesOf is placeOf for up to a batch of IDs, which may be None. It loads lines
// too, along with the first of its own.
func (t *tree) placesOf(lines *cpucache.Lines, ids []dict.ID, places []place) {
	if t.isIndexed {
		t.wantSparsePlaces(lines, ids)
	} else if t.len >= dict.PrefetchFrom {
		for _, id := range ids {
			if t.dense.Has(id) {
				cpucache.Want(lines, t.dense.At(id))
			}
		}
	}
	lines.Load()
	for i, id := range ids {
		places[i] = nowhere
		if id != dict.None {
			places[i] = t.placeOf(id)
		}
	}
}

// wantSparsePlaces prefetches the index, and wants the IDs that confirm its answers.
func (t *tree) wantSparsePlaces(lines *cpucache.Lines, ids []dict.ID) {
	var b hashindex.Batch
	for i, id := range ids {
		b.Hashes[i] = HashID(id)
	}
	t.sparse.Guess(&b, len(ids))
	for _, guess := range b.Values[:len(ids)] {
		if at := place(guess); guess != hashindex.None {
			cpucache.Want(lines, &t.leaves.At(at.node()).ids[at.slot()])
		}
	}
}

// setPlace records an entry that has just been written to its leaf.
func (t *tree) setPlace(id dict.ID, at place) {
	switch {
	case t.isIndexed:
		t.sparse.Insert(HashID(id), uint32(at), (*placeKeys)(t))
	case t.dense.Has(id):
		*t.dense.Edit(id) = t.inColumn(at)
	default:
		*t.dense.Extend(id) = t.inColumn(at)
	}
}

func (t *tree) inColumn(at place) place {
	if t.sharesNames {
		return ^at
	}
	return at
}

// prefetchMove prefetches movePlace for some slots of a leaf. Only an index needs that: a column
// is written to without waiting.
func (t *tree) prefetchMove(l *leaf, slots []uint8) {
	if !t.isIndexed || t.len < dict.PrefetchFrom {
		return
	}
	var b hashindex.Batch
	for batch, rest := cpucache.Split(slots); len(batch) > 0; batch, rest = cpucache.Split(rest) {
		for i, slot := range batch {
			b.Hashes[i] = HashID(l.ids[slot%width])
		}
		t.sparse.Guess(&b, len(batch))
	}
}

func (t *tree) movePlace(id dict.ID, from, to place) {
	if t.isIndexed {
		t.sparse.Replace(HashID(id), uint32(from), uint32(to))
	} else {
		*t.dense.Edit(id) = t.inColumn(to)
	}
}

func (t *tree) clearPlace(id dict.ID, at place) {
	if t.isIndexed {
		t.sparse.Remove(HashID(id), uint32(at), (*placeKeys)(t))
	} else {
		*t.dense.Edit(id) = t.inColumn(nowhere)
	}
}
