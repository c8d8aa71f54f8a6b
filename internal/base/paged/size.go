package paged

import "unsafe"

// Here and in the packages above, Size is the bytes of heap that a value keeps
// alive, not counting the value itself, which its holder counts. A page that a
// family shares counts in full for each member.

// Size returns the bytes of the table and its pages, but not of what their
// elements point to.
func (t *Table[E]) Size() int {
	return SliceSize(t.pages) + SliceSize(t.owned) + SliceSize(t.spare) + t.room*int(unsafe.Sizeof(t.spare[0]))
}

// Size returns the bytes that the array holds; see [Table.Size].
func (a *Array[E]) Size() int { return a.table.Size() }

// SizeOf returns the bytes that p points to, or 0 if it is nil.
func SizeOf[T any](p *T) int {
	if p == nil {
		return 0
	}
	return int(unsafe.Sizeof(*p))
}

// SliceSize returns the bytes of a slice's array.
func SliceSize[E any](s []E) int { return cap(s) * int(unsafe.Sizeof(s[0])) }

// Estimate returns the sum of size(i) for 0 ≤ i < n, from at most so many samples.
// It is exact if they cover all n.
func Estimate(n, samples int, size func(i int) int) int {
	// A prime above any n visits no i twice, and falls in step with no page.
	const stride = 4294967311
	samples = min(samples, n)
	if samples == 0 {
		return 0
	}
	var sum int64
	for i := range int64(samples) {
		sum += int64(size(int(i * stride % int64(n))))
	}
	return int(float64(sum) * (float64(n) / float64(samples)))
}
