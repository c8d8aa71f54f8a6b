package zset

import (
	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/hashindex"
)

// A tree that has its dictionary to itself holds every ID, and keeps places in a
// column: 4 bytes a member. One that shares its dictionary may hold a thousand
// IDs out of millions, so it keeps them in a hash index: 7 bytes a member.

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
	if !t.sharesNames {
		return *t.dense.At(id)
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
	if t.sharesNames {
		t.wantSparsePlaces(lines, ids)
	} else if t.len >= dict.PrefetchFrom {
		for _, id := range ids {
			if id != dict.None {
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
	case t.sharesNames:
		t.sparse.Insert(HashID(id), uint32(at), (*placeKeys)(t))
	case t.dense.Has(id):
		*t.dense.Edit(id) = at
	default:
		*t.dense.Extend(id) = at
	}
}

// prefetchMove prefetches movePlace for some slots of a leaf. Only an index needs that: a column
// is written to without waiting.
func (t *tree) prefetchMove(l *leaf, slots []uint8) {
	if !t.sharesNames || t.len < dict.PrefetchFrom {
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
	if t.sharesNames {
		t.sparse.Replace(HashID(id), uint32(from), uint32(to))
	} else {
		*t.dense.Edit(id) = to
	}
}

func (t *tree) clearPlace(id dict.ID, at place) {
	if t.sharesNames {
		t.sparse.Remove(HashID(id), uint32(at), (*placeKeys)(t))
	} else {
		*t.dense.Edit(id) = nowhere
	}
}
