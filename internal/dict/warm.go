package dict

import (
	"bytes"
	"slices"

	"github.com/rankd/rankd/internal/cpucache"
)

// Guess warms the index for up to [cpucache.Batch] names. It sets hashes[i] to the
// hash of names[i], and ids[i] to what is very likely its ID, or to None.
func (d *Dict) Guess(names [][]byte, hashes []uint64, ids []ID) {
	for i, name := range names {
		hashes[i] = d.hash(name)
	}
	d.index.Guess(hashes[:len(names)], ids)
}

// GuessHashes is Guess for names whose hashes are known.
func (d *Dict) GuessHashes(hashes []uint64, ids []ID) { d.index.Guess(hashes, ids) }

// WantHome and GuessOne are the two steps of Guess, for names of different dictionaries.
func (d *Dict) WantHome(lines *cpucache.Lines, name []byte) (hash uint64) {
	hash = d.hash(name)
	d.index.WantHome(lines, hash)
	return hash
}

// GuessOne follows WantHome, once its lines are loaded.
func (d *Dict) GuessOne(hash uint64) ID { return d.index.GuessOne(hash) }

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

// WarmNames warms the cells of ids, passing over None.
func (d *Dict) WarmNames(ids []ID) {
	var lines cpucache.Lines
	for ; len(ids) > 0; ids = ids[min(len(ids), maxNames):] {
		d.WantNames(&lines, ids[:min(len(ids), maxNames)])
		lines.Load()
	}
}

// Names is Name for up to 64 ids, with their misses overlapped.
func (d *Dict) Names(ids []ID, names [][]byte) {
	var lines cpucache.Lines
	names = names[:len(ids)]
	for i, id := range ids {
		names[i] = d.cell(id)
		wantCell(&lines, names[i])
	}
	lines.Load()
	for i, cell := range names {
		if len(cell) != longWidth {
			names[i] = nameIn(cell)
		} else {
			names[i] = *d.long.At(ids[i])
		}
	}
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
			hashes[i] = d.Hash(id)
		}
		d.index.Guess(hashes[:len(group)], guesses[:])
	}
}

// FindAll is Find for up to [cpucache.Batch] names, with their misses
// overlapped. It gives None for a name that is absent.
func (d *Dict) FindAll(names [][]byte, ids []ID) {
	var hashes [cpucache.Batch]uint64
	d.Guess(names, hashes[:], ids)
	d.WarmNames(ids[:len(names)])
	for i, name := range names {
		if !d.confirms(ids[i], name) {
			var found bool
			if ids[i], found = d.find(name, hashes[i]); !found {
				ids[i] = None
			}
		}
	}
}

// AddGuessed is Add for a name that has been through Guess, with no removal since.
func (d *Dict) AddGuessed(name []byte, hash uint64, guess ID) (id ID, added bool) {
	if d.confirms(guess, name) {
		return guess, false
	}
	if vacancy, ok := d.index.Vacancy(hash); ok {
		id = d.store(name)
		d.index.Fill(vacancy, hash, id)
		return id, true
	}
	return d.add(name, hash)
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
