// Package lcs finds a longest common subsequence of two strings.
//
// The textbook table has the length for every pair of prefixes. Along a row that
// length rises by 0 or 1, so here a cell is one bit, and an addition works out 64
// of them at once (the method of Allison and Dix).
package lcs

import "math/bits"

// A Run is a stretch of the subsequence that is unbroken in both strings.
type Run struct {
	A, B int // where it starts in each
	Len  int
}

// AppendRuns appends the subsequence, from its end to its start. Among equally long
// ones it picks the one that Redis does. For each byte of the shorter string it takes
// a step, and at most two words of memory, for each 64 bytes of the longer.
func AppendRuns(runs []Run, a, b []byte) []Run {
	var room [128]uint64 // enough for names and short phrases
	t := newTable(a, b, room[:])
	for i, j := len(a)-1, len(b)-1; i >= 0 && j >= 0; {
		switch {
		case a[i] == b[j]:
			n := 1
			for n <= min(i, j) && a[i-n] == b[j-n] {
				n++
			}
			i, j = i-n, j-n
			runs = append(runs, Run{i + 1, j + 1, n})
		case t.isLevel(i, j):
			j--
		default:
			i--
		}
	}
	return runs
}

// A table has a bit for each pair of prefixes. Its rows run along the longer string,
// since a row takes whole words.
type table struct {
	bits     []uint64
	words    int // in a row
	isAlongA bool
}

// isLevel reports whether a[:i+1] has no more in common with b[:j+1] than with b[:j].
func (t *table) isLevel(i, j int) bool {
	if t.isAlongA {
		i, j = j, i
	}
	return t.bits[i*t.words+j/64]>>(j%64)&1 == 1
}

// newTable works in room, which must be zero, if that is large enough.
func newTable(a, b []byte, room []uint64) table {
	short, long, isAlongA := a, b, len(a) > len(b)
	if isAlongA {
		short, long = b, a
	}
	words := (len(long) + 63) / 64

	// Each byte that is in the short string has a row of its positions in the long one.
	// The others have row 0, which holds the latest row of lengths instead.
	var rowOf [256]uint16
	rows := 1
	for _, c := range short {
		if rowOf[c] == 0 {
			rowOf[c] = uint16(rows)
			rows++
		}
	}
	if size := (rows + len(short)) * words; size > len(room) {
		room = make([]uint64, size)
	}
	for j, c := range long {
		room[int(rowOf[c])*words+j/64] |= 1 << (j % 64)
	}
	level := room[:words] // a bit is set where the length does not rise
	for w := range level {
		level[w] = ^uint64(0)
	}

	t := table{room[rows*words:], words, isAlongA}
	for i, c := range short {
		row := t.bits[i*words:][:words]
		var sum, carry uint64
		for w, matches := range room[int(rowOf[c])*words:][:words] {
			above := level[w]
			sum, carry = bits.Add64(above, above&matches, carry)
			level[w] = sum | above&^matches
			row[w] = level[w]
			if isAlongA {
				// A bit of the addition carries just where this row's length
				// exceeds that of the row above.
				row[w] = ^(above & (matches | ^sum))
			}
		}
	}
	return t
}
