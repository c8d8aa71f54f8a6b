// Package lcs finds a longest common subsequence of two strings.
//
// The textbook table has the length for every pair of prefixes. Along a row that
// length rises by 0 or 1, so here a cell is one bit, and an addition works out 64
// of them at once (the method of Allison and Dix).
package lcs

import (
	"math/bits"
	"slices"
)

// A Run is a stretch of the subsequence that is unbroken in both strings.
type Run struct {
	A, B int // where it starts in each
	Len  int
}

// Runs returns the subsequence, from its end to its start. Among equally long
// ones it picks the one that Redis does. It takes len(a)·⌈len(b)/64⌉ steps, and
// at most twice as many words of memory.
func Runs(a, b []byte) (runs []Run) {
	words := (len(b) + 63) / 64
	level := levels(a, b, words)
	for i, j := len(a)-1, len(b)-1; i >= 0 && j >= 0; {
		switch {
		case a[i] == b[j]:
			n := 1
			for n <= min(i, j) && a[i-n] == b[j-n] {
				n++
			}
			i, j = i-n, j-n
			runs = append(runs, Run{i + 1, j + 1, n})
		case level[i*words+j/64]>>(j%64)&1 == 1:
			j--
		default:
			i--
		}
	}
	return runs
}

// levels returns a row of words for each byte of a. Bit j of row i is set if
// a[:i+1] has no more in common with b[:j+1] than with b[:j].
func levels(a, b []byte, words int) []uint64 {
	var positions [256][]uint64 // in b, of each byte that is in a
	for _, c := range a {
		if positions[c] == nil {
			positions[c] = make([]uint64, words)
		}
	}
	for j, c := range b {
		if positions[c] != nil {
			positions[c][j/64] |= 1 << (j % 64)
		}
	}
	table, above := make([]uint64, len(a)*words), slices.Repeat([]uint64{^uint64(0)}, words)
	for i, c := range a {
		row := table[i*words:][:words]
		var sum, carry uint64
		for w, matches := range positions[c] {
			sum, carry = bits.Add64(above[w], above[w]&matches, carry)
			row[w] = sum | above[w]&^matches
		}
		above = row
	}
	return table
}
