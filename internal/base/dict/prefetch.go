package dict

import (
	"bytes"
	"slices"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/hashindex"
)

// A Batch is up to [cpucache.Batch] lookups. Its Values are IDs.
type Batch = hashindex.Batch

// Guess prefetches the index for a batch of names, and sets b.Values[i] to what is very likely
// the ID of names[i], or to None.
func (d *Dict) Guess(b *Batch, names [][]byte) {
	for i, name := range names {
		b.Hashes[i] = d.hash(name)
	}
	d.index.Guess(b, len(names))
}

// PrefetchFrom is the size below which a dictionary stays cached when it is busy, so that
// prefetching it would only do the work twice.
const PrefetchFrom = 1 << 14

// Prefetch is Guess, and prefetches the names that it has guessed too.
func (d *Dict) Prefetch(b *Batch, names [][]byte) {
	d.Guess(b, names)
	if d.Len() >= PrefetchFrom {
		var lines cpucache.Lines
		d.WantGuessed(&lines, b)
		lines.Load()
	}
}

// WantGuessed adds the cells of a batch's guesses to lines, two lines each.
func (d *Dict) WantGuessed(lines *cpucache.Lines, b *Batch) {
	for i := range b.Guessed.All {
		wantCell(lines, d.cell(b.Values[i]))
	}
}

// WantHome and GuessOne are the two steps of Guess, for names of different dictionaries.
func (d *Dict) WantHome(lines *cpucache.Lines, name []byte) (hash uint64) {
	hash = d.hash(name)
	d.index.WantHome(lines, hash)
	return hash
}

// GuessOne follows WantHome, once its lines are loaded.
func (d *Dict) GuessOne(hash uint64) ID { return d.index.GuessOne(hash) }

// PrefetchEach is Prefetch for a batch of names in different dictionaries, and sets ids to its guesses.
// The caller should have loaded the dictionaries themselves, with [cpucache.WantAll].
func PrefetchEach(dicts []*Dict, names [][]byte, ids []ID) {
	var lines cpucache.Lines
	var hashes [cpucache.Batch]uint64
	for i, d := range dicts {
		hashes[i] = d.WantHome(&lines, names[i])
	}
	lines.Load()
	for i, d := range dicts {
		ids[i] = d.GuessOne(hashes[i])
		if ids[i] != None {
			wantCell(&lines, d.cell(ids[i]))
		}
	}
	lines.Load()
}

// WantNames adds the cells of ids to lines, two lines each, passing over None.
func (d *Dict) WantNames(lines *cpucache.Lines, ids []ID) {
	for _, id := range ids {
		if id != None {
			wantCell(lines, d.cell(id))
		}
	}
}

func wantCell(lines *cpucache.Lines, cell []byte) {
	if len(cell) != longWidth {
		cpucache.Want(lines, &cell[0])
		cpucache.Want(lines, &cell[len(cell)-1]) // it may straddle two
	}
}

// maxNames is how many cells fit a list of lines.
const maxNames = cpucache.MaxLines / 2

// PrefetchNames prefetches the cells of ids, passing over None.
func (d *Dict) PrefetchNames(ids []ID) {
	var lines cpucache.Lines
	for ; len(ids) > 0; ids = ids[min(len(ids), maxNames):] {
		d.WantNames(&lines, ids[:min(len(ids), maxNames)])
		lines.Load()
	}
}

// Names is Name for up to 64 ids, with their misses overlapped. Its result is as useless as
// that of [cpucache.Lines.Load].
//
//go:noinline
func (d *Dict) Names(ids []ID, names [][]byte) (sum byte) {
	names = names[:len(ids)]
	for i, id := range ids {
		names[i] = d.cell(id)
	}
	for i, cell := range names { // short enough to have many misses in flight
		if len(cell) != longWidth {
			names[i], sum = nameIn(cell), sum+cell[len(cell)-1] // it may straddle two lines
		} else {
			names[i] = *d.long.At(ids[i])
		}
	}
	return sum
}

// PrefetchRemoval prefetches what Remove touches for up to [cpucache.Batch] ids, and sets
// lasts to the IDs that are likely to take their places.
func (d *Dict) PrefetchRemoval(ids, lasts []ID) {
	d.PrefetchNames(ids)
	for i, id := range ids {
		c := d.classOf(d.widths[id>>pageShift])
		lasts[i] = c.id(max(c.len-1-i, 0))
	}
	var b Batch
	for _, group := range [][]ID{ids, lasts[:len(ids)]} {
		for i, id := range group {
			b.Hashes[i] = d.hashOf(id)
		}
		d.index.Guess(&b, len(group))
	}
}

// FindAll is Find for a batch of names, with their misses overlapped. It returns their
// IDs, which lie in b, with None for a name that is absent.
func (d *Dict) FindAll(b *Batch, names [][]byte) []ID {
	d.Prefetch(b, names)
	return d.confirmAll(b, names)
}

func (d *Dict) confirmAll(b *Batch, names [][]byte) []ID {
	doubtful := b.Unsure
	for i := range b.Guessed.All {
		doubtful |= cpucache.PickIf(!bytes.Equal(d.Name(b.Values[i]), names[i]), i)
	}
	for i := range doubtful.All {
		var found bool
		b.Values[i], found = d.find(names[i], b.Hashes[i])
		if !found {
			b.Values[i] = None
		}
	}
	return b.Values[:len(names)]
}

// AddAllGuessed is Add for a batch of different names that has just been through Guess. The IDs lie in b.
func (d *Dict) AddAllGuessed(b *Batch, names [][]byte) (ids []ID, added cpucache.Picks) {
	ids = d.confirmAll(b, names)
	for i, id := range ids {
		added |= cpucache.PickIf(id == None, i)
	}
	var absent [cpucache.Batch][]byte
	var newIDs [cpucache.Batch]ID
	n := 0
	for i := range added.All {
		absent[n] = names[i]
		n++
	}
	d.AppendAll(absent[:n], newIDs[:])
	n = 0
	for i := range added.All {
		ids[i] = newIDs[n]
		n++
	}
	left := d.index.FillAll(b, added, true)
	for i := range left.All {
		d.index.Insert(b.Hashes[i], ids[i], (*indexKeys)(d))
	}
	return ids, added
}

// AddGuessed is Add for name i of a batch that has been through Guess, with no removal or
// clone since.
func (d *Dict) AddGuessed(b *Batch, i int, name []byte) (id ID, added bool) {
	if d.confirms(b.Values[i], name) {
		return b.Values[i], false
	}
	if slot, ok := d.index.Vacancy(b, i); ok {
		id = d.store(name)
		d.index.Fill(b, i, slot, id)
		return id, true
	}
	return d.add(name, b.Hashes[i])
}

func (d *Dict) confirms(guess ID, name []byte) bool {
	return guess != None && bytes.Equal(d.Name(guess), name)
}

// indexKeys is a Dict as its index sees it.
type indexKeys Dict

func (k *indexKeys) HashAll(ids []ID, hashes []uint64) {
	d := (*Dict)(k)
	var names [maxNames][]byte
	for batch := range slices.Chunk(ids, len(names)) {
		d.Names(batch, names[:])
		for i, name := range names[:len(batch)] {
			hashes[i] = d.hash(name)
		}
		hashes = hashes[len(batch):]
	}
}
