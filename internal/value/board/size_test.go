package board

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/value/set"
	"github.com/rankd/rankd/internal/value/zset"
)

type sized interface{ Size() int }

func liveHeap() int {
	runtime.GC()
	runtime.GC() // pools are emptied by the second
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// A board is made of every other structure that has a Size, so all are weighed here.
func TestSizeIsWhatTheHeapGrowsBy(t *testing.T) {
	if testing.Short() {
		t.Skip("large boards")
	}
	const members = 30_000
	name := func(i int) []byte { return fmt.Appendf(nil, "user:%d", i*7919%1_000_003) }
	long := func(i int) []byte { return append(name(i), strings.Repeat("x", 250+i%500)...) }
	plain := func(name func(int) []byte) func() sized {
		return func() sized {
			s := new(set.Set)
			for i := range members {
				s.Add(name(i))
			}
			return s
		}
	}
	sorted := func(scores, removed int) func() sized {
		return func() sized {
			s := new(zset.Set)
			for i := range members {
				s.Add(name(i), float64(i%scores))
			}
			for i := range removed {
				s.Remove(name(i))
			}
			return s
		}
	}
	filled := func(write func(b *Board, i int)) func() sized {
		return func() sized {
			b := newBoard(t, "PERIOD all PERIOD day ROLLING 2d TRENDING 1h")
			for i := range members {
				write(b, i)
				journalOf(b)
			}
			return b
		}
	}
	for title, build := range map[string]func() sized{
		"set":               plain(name),
		"set of long names": plain(long),
		"sorted set":        sorted(members, 0),
		"tied sorted set":   sorted(3, 0),
		"shrunk sorted set": sorted(members, members/2),
		"board":             filled(func(b *Board, i int) { mustAdd(t, b, Event{Member: name(i), Value: 1}) }),
		"board with IDs":    filled(func(b *Board, i int) { mustAdd(t, b, Event{Member: name(i % 100), Value: 1, ID: name(i)}) }),
		"board with meta":   filled(func(b *Board, i int) { mustAdd(t, b, Event{Member: name(i), Value: 1, Meta: long(i)}) }),
		"board with voters": filled(func(b *Board, i int) {
			if err := b.Vote(&Vote{Member: name(i % 2000), Voter: name(i)}); err != nil {
				t.Fatal(err)
			}
		}),
	} {
		before := liveHeap()
		value := build()
		grown := liveHeap() - before
		size := value.Size()
		t.Logf("%s: Size is %d, and the heap grew by %d", title, size, grown)
		if size < grown*9/10 || size > grown*11/10 {
			t.Errorf("%s: Size is off by more than a tenth", title)
		}
	}
}
