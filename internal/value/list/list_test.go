package list

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rankd/rankd/internal/test/seed"
)

// A twin is a list, and the slice that it must equal.
type twin struct {
	List
	want [][]byte
}

func drawItem(r *rand.Rand) []byte {
	if r.IntN(100) == 0 {
		return bytes.Repeat([]byte{'x'}, []int{127, 128, 3000, pageBytes, 20_000}[r.IntN(5)])
	}
	return bytes.Repeat([]byte{byte(r.IntN(4))}, r.IntN(40))
}

func (l *twin) step(t *testing.T, r *rand.Rand, target int) {
	n, item := len(l.want), drawItem(r)
	switch roll := r.IntN(10); {
	case n == 0 || n < target && roll < 8:
		index := []int{0, n, r.IntN(n + 1)}[r.IntN(3)]
		l.Insert(index, item)
		l.want = slices.Insert(l.want, index, item)
	case roll == 8:
		index := r.IntN(n)
		l.Set(index, item)
		l.want[index] = item
	case roll == 9 && r.IntN(2) == 0:
		limit, backward, found := []int{1, 2, n}[r.IntN(3)], r.IntN(2) == 0, 0
		if backward {
			slices.Reverse(l.want)
		}
		l.want = slices.DeleteFunc(l.want, func(other []byte) bool {
			goes := found < limit && bytes.Equal(other, item)
			if goes {
				found++
			}
			return goes
		})
		if backward {
			slices.Reverse(l.want)
		}
		if got := l.RemoveEqual(item, limit, backward); got != found {
			t.Fatalf("it removed %d, want %d", got, found)
		}
	default:
		count := 1
		if r.IntN(100) == 0 {
			count += r.IntN(n)
		}
		from := []int{0, n - count, r.IntN(n - count + 1)}[r.IntN(3)]
		l.Remove(from, from+count)
		l.want = slices.Delete(l.want, from, from+count)
	}
}

func (l *twin) check(t *testing.T, r *rand.Rand) {
	index := r.IntN(len(l.want) + 1)
	got := slices.Collect(l.Before(index))
	slices.Reverse(got)
	got = slices.AppendSeq(got, l.From(index))
	if l.Len() != len(l.want) || !slices.EqualFunc(got, l.want, bytes.Equal) {
		t.Fatalf("the list has other items: %d of them, want %d", l.Len(), len(l.want))
	}
	if index < len(got) && !bytes.Equal(l.At(index), got[index]) {
		t.Fatalf("item %d differs", index)
	}
	for _, p := range l.pages() {
		if p.count == 0 && !l.IsCompact() || p.count > 1 && len(p.entries()) > pageBytes {
			t.Fatalf("a page has %d items in %d bytes", p.count, len(p.entries()))
		}
	}
}

func TestListsAndTheirClonesMatchSlices(t *testing.T) {
	r := seed.Rand(t)
	lists := [3]*twin{{}, {}, {}}
	for _, target := range []int{5, 200, 3000, 0, 1000, 20} {
		for range 200 {
			l := lists[r.IntN(len(lists))]
			for range r.IntN(100) {
				l.step(t, r, target)
			}
			if r.IntN(4) == 0 {
				lists[r.IntN(len(lists))] = &twin{l.Clone(), slices.Clone(l.want)}
			}
			for _, l := range lists {
				l.check(t, r)
			}
		}
	}
}

func TestMemoryFollowsTheItems(t *testing.T) {
	const n, itemSize = 100_000, 17
	expect := func(l *List, after string) {
		t.Helper()
		if most := l.Len()*(itemSize+2)*5/4 + 4*pageBytes; l.Size() > most {
			t.Errorf("after %s, %d items take %d bytes", after, l.Len(), l.Size())
		}
	}
	var l List
	for i := range n {
		l.Insert(i%2*l.Len(), fmt.Appendf(nil, "%017d", min(i%50, 1)))
	}
	expect(&l, "pushes")
	for range 3 * n {
		l.Insert(0, bytes.Clone(l.At(n-1)))
		l.Remove(n, n+1)
	}
	expect(&l, "use as a queue")
	l.RemoveEqual(fmt.Appendf(nil, "%017d", 1), n, false)
	expect(&l, "removing most")
	l.Remove(3, l.Len())
	if !l.IsCompact() || l.Size() > 64 {
		t.Errorf("three items take %d bytes", l.Size())
	}
}
