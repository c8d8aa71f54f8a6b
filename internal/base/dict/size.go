package dict

import "github.com/rankd/rankd/internal/base/paged"

// longSamples is how many of the names that are too long for a cell Size measures.
const longSamples = 256

// Size returns the bytes that the dictionary holds.
func (d *Dict) Size() int {
	size := d.index.Size() + d.cells.Size() + d.long.Size() +
		paged.SliceSize(d.widths) + paged.SliceSize(d.freePages) + paged.SliceSize(d.classes)
	for _, c := range d.classes {
		size += paged.SliceSize(c.pages)
		if c.width == longWidth {
			size += paged.Estimate(c.len, longSamples, func(i int) int {
				if id := c.id(i); d.long.Has(id) { // which a Stable may have freed
					return cap(*d.long.At(id))
				}
				return 0
			})
		}
	}
	return size
}
