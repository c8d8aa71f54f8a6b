package hashindex

import "testing"

// listedHashes gives each value the hash at its index.
type listedHashes []uint64

func (l listedHashes) HashAll(values []uint32, hashes []uint64) {
	for i, value := range values {
		hashes[i] = l[value]
	}
}

// A bucket's last cursor also covers the first hashes of the next bucket.
func TestScanFindsValuesAtTheStartOfABucket(t *testing.T) {
	var x Index
	x.Reserve(700) // a number of buckets that is no power of two
	buckets := uint64(len(x.segments.Page(0)))
	var keys listedHashes
	for i := range buckets {
		keys = append(keys, i*(^uint64(0)/buckets+1))
		x.Insert(keys[i], uint32(i), keys)
	}
	found, cursor := x.Scan(0, nil, keys)
	for cursor != 0 {
		found, cursor = x.Scan(cursor, found, keys)
	}
	if len(found) != len(keys) {
		t.Fatalf("the scan found %d of %d values", len(found), len(keys))
	}
}
