package packed

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

type entry struct {
	name   []byte
	number uint64
}

func expect(t *testing.T, l List, want []entry) {
	t.Helper()
	if l.Len() != len(want) {
		t.Fatalf("the list has %d entries, want %d", l.Len(), len(want))
	}
	for i, e := range want {
		name, number := l.At(i)
		index, again, found := l.Find(e.name)
		if !bytes.Equal(name, e.name) || number != e.number || !found || index != i || again != number {
			t.Fatalf("entry %d is %q %#x, and is found at %d with %#x; want %q %#x", i, name, number, index, again, e.name, e.number)
		}
	}
}

// FuzzListMatchesSlice takes each five bytes as a change.
func FuzzListMatchesSlice(f *testing.F) {
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 40 {
		changes := make([]byte, 5*10*round)
		for i := range changes {
			changes[i] = byte(r.IntN(256))
			if i%5 == 4 { // so that some lists keep a narrow layout
				changes[i] = byte(round + r.IntN(1+round%4*round))
			}
		}
		f.Add(changes)
	}
	f.Fuzz(func(t *testing.T, changes []byte) {
		var l List
		var want []entry
		for ; len(changes) >= 5; changes = changes[5:] {
			a, b := int(changes[1]), int(changes[2])
			e := entry{bytes.Repeat(changes[1:2], b%(MaxName+1)), uint64(changes[3]) << (changes[4] % 64)}
			if changes[4] >= 128 {
				e.number = ^e.number
			}
			_, _, found := l.Find(e.name)
			switch op, n := changes[0]%16, len(want); {
			case op < 10 && !found && l.HasRoom(e.name):
				l.Insert(a%(n+1), e.name, e.number)
				want = slices.Insert(want, a%(n+1), e)
			case n == 0:
			case op < 15:
				e.name = want[a%n].name
				l.Move(a%n, b%n, e.number)
				want = slices.Insert(slices.Delete(want, a%n, a%n+1), b%n, e)
			default:
				count := min(1+b%4, n-a%n)
				l.Delete(a%n, count)
				want = slices.Delete(want, a%n, a%n+count)
			}
			expect(t, l, want)
		}
		if c := l.Clone(); !l.IsCopyOf(c) {
			t.Error("a clone is no copy")
		}
	})
}

func numbered(n int) (names [][]byte, numbers []uint64) {
	for i := range n {
		names, numbers = append(names, fmt.Appendf(nil, "user:%d", rand.IntN(1000)*1000+i)), append(numbers, uint64(i))
	}
	return names, numbers
}

func TestMakeRefusesWhatNoListMayHold(t *testing.T) {
	names, numbers := numbered(MaxEntries + 1)
	for problem, names := range map[string][][]byte{
		"too many": names,
		"a repeat": append(names[:99:99], names[7]),
		"too long": {make([]byte, MaxName+1)},
	} {
		if _, ok := Make(names, numbers); ok {
			t.Errorf("%s is accepted", problem)
		}
	}
}

func TestLoneEntryChangesInPlace(t *testing.T) {
	var l List
	l.Insert(0, []byte("a"), 0x112233<<40)
	head := l.Head
	l.Move(0, 0, 0x4455<<48)
	if l.Head != head {
		t.Error("the list has been made anew")
	}
	expect(t, l, []entry{{[]byte("a"), 0x4455 << 48}})
}

func BenchmarkFind(b *testing.B) {
	for _, n := range []int{5, 30, 100} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			names, numbers := numbered(n)
			l, _ := Make(names, numbers)
			for b.Loop() {
				l.Find(names[rand.IntN(n)])
			}
		})
	}
}

func BenchmarkMake(b *testing.B) {
	names, numbers := numbered(100)
	for b.Loop() {
		Make(names, numbers)
	}
}
