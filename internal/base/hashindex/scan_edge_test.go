package hashindex

import (
	"slices"
	"testing"

	"github.com/rankd/rankd/internal/test/seed"
)

// listedHashes gives each value the hash at its index.
type listedHashes []uint64

func (l listedHashes) HashAll(values []uint32, hashes []uint64) {
	for i, value := range values {
		hashes[i] = l[value]
	}
}

// A cursor stands for many hashes, and the edge of a bucket must not split them.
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

func TestScanYieldsEachValueOnceWhileTheIndexChanges(t *testing.T) {
	random := seed.Rand(t)
	for _, lasting := range []int{1, 11, 30, 1000, 200_000} {
		var x Index
		keys := make(listedHashes, 0, 2*lasting)
		for len(keys) < lasting {
			keys = append(keys, random.Uint64())
			x.Insert(keys[len(keys)-1], uint32(len(keys)-1), keys)
		}
		found, cursor := x.Scan(0, nil, keys)
		for cursor != 0 {
			for range random.IntN(8) {
				keys = append(keys, random.Uint64())
				x.Insert(keys[len(keys)-1], uint32(len(keys)-1), keys)
			}
			if last := len(keys) - 1; last >= lasting {
				x.Remove(keys[last], uint32(last), keys)
				keys = keys[:last]
			}
			found, cursor = x.Scan(cursor, found, keys)
		}
		found = slices.DeleteFunc(found, func(value uint32) bool { return int(value) >= lasting })
		slices.Sort(found)
		if n := len(found); n != lasting || len(slices.Compact(found)) != n {
			t.Errorf("found %d values, want each of %d once", n, lasting)
		}
	}
}
