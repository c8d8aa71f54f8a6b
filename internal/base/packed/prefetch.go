package packed

import (
	"bytes"
	"unsafe"

	"github.com/rankd/rankd/internal/base/cpucache"
)

// shortList is the size, in bytes, up to which a list is prefetched whole.
const shortList = 256

// Start returns the head as a slice, or nil, without loading it.
func (l List) Start() []byte {
	if l.Head == nil {
		return nil
	}
	return unsafe.Slice(l.Head, 1)
}

// Searches are up to [cpucache.Batch] searches of different lists, to be prefetched together.
// The heads of the lists should be cached. The zero value has none.
type Searches struct {
	lines cpucache.Lines
	// These have been asked for their tags and sizes only.
	len   int
	lists [cpucache.Batch]List
	names [cpucache.Batch][]byte
}

// Add adds a search for a name.
func (s *Searches) Add(l List, name []byte) {
	b := l.body()
	if len(b) > shortList {
		_, _, entries := b.header().starts()
		b, s.lists[s.len], s.names[s.len] = b[:entries], l, name
		s.len++
	}
	cpucache.WantRun(&s.lines, b)
}

// AddWrite adds a search that a change follows, which may shift any entry.
func (s *Searches) AddWrite(l List) { cpucache.WantRun(&s.lines, l.body()) }

// Prefetch loads the tags and sizes of every list, and then the first entry that has the right tag.
func (s *Searches) Prefetch() {
	s.lines.Load()
	for n, l := range s.lists[:s.len] {
		b := l.body()
		tags, sizes, _ := b.header().starts()
		if i := bytes.IndexByte(b[tags:sizes], tagOf(hashOf(s.names[n]))); i >= 0 {
			offset := b.offsetOf(i)
			cpucache.WantRun(&s.lines, b[offset:offset+int(b[sizes+i])])
		}
	}
	s.lines.Load()
}
