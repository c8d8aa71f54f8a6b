package dict

import "github.com/rankd/rankd/internal/base/cpucache"

// Names that should all differ, as those of a snapshot or an intersection do, are best
// stored first and indexed after. The index is then made once, at its true size.

// Append copies a name into a dictionary that has had nothing but Appends. Until Index is
// called, only Append and Name may be.
func (d *Dict) Append(name []byte) ID { return d.store(name) }

// Index ends a run of Appends. It returns the IDs of any names that came again, in the
// order of [Dict.From], and leaves them out of the index. Before any other change they
// must be passed to [Dict.Discard], the last first.
func (d *Dict) Index() (repeats []ID) {
	total := 0
	for _, c := range d.classes {
		total += c.len
	}
	d.index.Reserve(total)

	var b Batch
	var ids [cpucache.Batch]ID
	for _, c := range d.classes {
		for from := 0; from < c.len; from += len(ids) {
			batch := ids[:min(len(ids), c.len-from)]
			for i := range batch {
				batch[i] = c.id(from + i)
				b.Hashes[i] = d.hashOf(batch[i])
			}
			d.index.Locate(&b, len(batch))
			for i, id := range batch {
				if slot, ok := d.index.Vacancy(&b, i); ok {
					d.index.Fill(&b, i, slot, id)
				} else if _, found := d.find(d.Name(id), b.Hashes[i]); found {
					repeats = append(repeats, id)
				} else {
					d.index.Insert(b.Hashes[i], id, (*indexKeys)(d))
				}
			}
		}
	}
	return repeats
}
