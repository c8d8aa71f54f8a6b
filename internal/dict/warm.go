package dict

import (
	"slices"

	"github.com/rankd/rankd/internal/cpucache"
)

// Guess warms the index for up to [cpucache.Batch] names, and sets ids[i] to
// what is very likely the ID of names[i], or to None.
func (d *Dict) Guess(names [][]byte, ids []ID) {
	var hashes [cpucache.Batch]uint64
	d.guess(names, hashes[:len(names)], ids)
}

func (d *Dict) guess(names [][]byte, hashes []uint64, ids []ID) {
	for i, name := range names {
		hashes[i] = d.hash(name)
	}
	d.index.Guess(hashes, ids)
}

// WarmNames warms the cells of ids, passing over None.
func (d *Dict) WarmNames(ids []ID) {
	var sum byte
	for _, id := range ids {
		if id == None {
			continue
		}
		if width := int(d.widths[id>>pageShift]); width != longWidth {
			// Both ends, as a cell may straddle two lines.
			page, start := d.cells.Page(int(id>>pageShift)), int(id%pageCells)*width
			sum += page[start] + page[start+width-1]
		}
	}
	cpucache.Keep(sum)
}

// WarmRemoval warms what Remove touches for up to [cpucache.Batch] ids, and sets
// lasts to the IDs that are likely to take their places.
func (d *Dict) WarmRemoval(ids, lasts []ID) {
	d.WarmNames(ids)
	var hashes [cpucache.Batch]uint64
	var guesses [cpucache.Batch]ID
	for i, id := range ids {
		c := d.classOf(d.widths[id>>pageShift])
		lasts[i] = c.id(max(c.len-1-i, 0))
	}
	for _, group := range [][]ID{ids, lasts[:len(ids)]} {
		for i, id := range group {
			hashes[i] = d.hash(d.Name(id))
		}
		d.index.Guess(hashes[:len(group)], guesses[:])
	}
}

// FindAll is Find for up to [cpucache.Batch] names, with their misses
// overlapped. It gives None for a name that is absent.
func (d *Dict) FindAll(names [][]byte, ids []ID) {
	var hashes [cpucache.Batch]uint64
	d.guess(names, hashes[:len(names)], ids)
	d.WarmNames(ids[:len(names)])
	for i, name := range names {
		id, found := d.find(name, hashes[i])
		if !found {
			id = None
		}
		ids[i] = id
	}
}

// AddAll is Add for up to [cpucache.Batch] names, with their misses overlapped.
// Bit i of the result is set if names[i] was added.
func (d *Dict) AddAll(names [][]byte, ids []ID) (added uint64) {
	var hashes [cpucache.Batch]uint64
	d.guess(names, hashes[:len(names)], ids)
	d.WarmNames(ids[:len(names)])
	for i, name := range names {
		id, isNew := d.add(name, hashes[i])
		ids[i] = id
		if isNew {
			added |= 1 << i
		}
	}
	return added
}

// indexKeys is a Dict as its index sees it.
type indexKeys Dict

func (k *indexKeys) HashAll(ids []ID, hashes []uint64) {
	d := (*Dict)(k)
	for batch := range slices.Chunk(ids, 4*cpucache.Batch) {
		d.WarmNames(batch)
		for i, id := range batch {
			hashes[i] = d.hash(d.Name(id))
		}
		hashes = hashes[len(batch):]
	}
}
