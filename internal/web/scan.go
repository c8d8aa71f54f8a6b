package web

import (
	"bytes"
	"slices"
	"time"
	"unicode"
	"unicode/utf8"
)

// A scanStep is [server.Local.ScanRankings].
type scanStep func(cursor uint64, visit func(key []byte, isBoard bool)) (next uint64, scanned int)

// A scan goes once through a database to answer a search. Sorted sets have no index by name, which
// every write that makes a key would pay for. So a scan meets them in no order, and keeps only its page.
type scan struct {
	query         searchQuery
	bound         foundKey
	match         []byte // folded
	folded        []byte // room for a name
	began         time.Time
	cursor        uint64
	scanned       int // keys of any type
	isDone        bool
	total, passed int        // matches, and those of them on the other side of the bound
	page          []foundKey // in order
}

func newScan(q searchQuery, now time.Time) *scan {
	return &scan{query: q, bound: foundKey{q.kind, []byte(q.name)}, match: appendFolded(nil, []byte(q.match)), began: now}
}

func (s *scan) step(step scanStep) {
	next, scanned := step(s.cursor, s.visit)
	s.cursor, s.scanned, s.isDone = next, s.scanned+scanned, next == 0
}

func (s *scan) visit(name []byte, isBoard bool) {
	if len(s.match) > 0 {
		s.folded = appendFolded(s.folded[:0], name)
		if !bytes.Contains(s.folded, s.match) {
			return
		}
	}
	s.total++
	key := foundKey{kindOf(isBoard), name}
	side := key.compare(s.bound)
	if side == 0 || (side > 0) == s.query.isBackward {
		s.passed++
		return
	}
	s.keep(key)
}

// keep puts a key on the page, if it is among the nearest to the bound.
func (s *scan) keep(key foundKey) {
	isFull, isBackward := len(s.page) == s.query.count, s.query.isBackward
	if isFull && (isBackward && key.compare(s.page[0]) < 0 || !isBackward && key.compare(s.page[len(s.page)-1]) > 0) {
		return
	}
	at, isKept := slices.BinarySearchFunc(s.page, key, foundKey.compare)
	if isKept {
		return
	}
	s.page = slices.Insert(s.page, at, foundKey{key.kind, bytes.Clone(key.name)})
	switch {
	case isFull && isBackward:
		s.page = slices.Delete(s.page, 0, 1)
	case isFull:
		s.page = s.page[:s.query.count]
	}
}

// offset returns how many matches precede the page.
func (s *scan) offset() int {
	if s.query.isBackward {
		return s.total - s.passed - len(s.page)
	}
	return s.passed
}

// appendFolded appends a name in lower case. Unlike [bytes.ToLower], it keeps bytes that are not UTF-8.
func appendFolded(folded, name []byte) []byte {
	for len(name) > 0 {
		r, size := utf8.DecodeRune(name)
		switch {
		case 'A' <= r && r <= 'Z':
			folded = append(folded, name[0]+'a'-'A')
		case size == 1:
			folded = append(folded, name[0])
		default:
			folded = utf8.AppendRune(folded, unicode.ToLower(unicode.ToUpper(r))) // which also joins σ and ς
		}
		name = name[size:]
	}
	return folded
}
