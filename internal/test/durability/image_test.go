package durability

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

const sectorSize = 512

// An image is a folder as the system holds it: what is on the disk, and what is
// still on its way there. It is never modified.
type image struct {
	// versions has, for each inode, its contents as of its last sync and then
	// after each later write.
	versions [][][]byte
	entries  map[string]int // the directory as of its last sync
	edits    []edit         // to the directory since
}

// An edit moves an inode from one name to another, either of which may be empty.
type edit struct {
	from, to string
	inode    int
}

// imageOf returns an image in which everything has been synced.
func imageOf(files Files) image {
	m := image{entries: map[string]int{}}
	for name, data := range files {
		m.entries[name] = len(m.versions)
		m.versions = append(m.versions, [][]byte{data})
	}
	return m
}

// after returns the image that follows an operation on the real folder. It reads
// contents from there, because bbolt writes to a snapshot by itself.
func (m image) after(op operation) (_ image, err error) {
	name := filepath.Base(op.path)
	inode, exists := m.directory(keepAll)[name]
	m.versions, m.edits = slices.Clone(m.versions), slices.Clone(m.edits)
	switch op.verb {
	case opening:
		if !exists {
			m.edits = append(m.edits, edit{to: name, inode: len(m.versions)})
			m.versions = append(m.versions, [][]byte{nil})
		}
	case writing, syncing:
		var data []byte
		if data, err = os.ReadFile(op.path); op.verb == syncing {
			m.versions[inode] = nil
		}
		m.versions[inode] = append(slices.Clone(m.versions[inode]), data)
	case renaming:
		m.edits = append(m.edits, edit{name, filepath.Base(op.to), inode})
	case removing:
		m.edits = append(m.edits, edit{from: name})
	case syncingDir:
		m.entries, m.edits = m.directory(keepAll), nil
	}
	return m, err
}

// A fate picks which of n versions of something survives. 0 is the synced one.
type fate func(n int) int

func keepAll(n int) int { return n - 1 }
func keepNone(int) int  { return 0 }

// keepSome favours old or new versions, by a bias that it draws once. A long write
// would otherwise never arrive nearly whole.
func keepSome(r *rand.Rand) fate {
	bias := r.Float64()
	return func(n int) int {
		if r.Float64() < bias {
			return n - 1
		}
		return r.IntN(n)
	}
}

func (m image) directory(survivor fate) map[string]int {
	entries := maps.Clone(m.entries)
	for _, e := range m.edits {
		if survivor(2) == 0 {
			continue
		}
		delete(entries, e.from)
		if e.to != "" {
			entries[e.to] = e.inode
		}
	}
	return entries
}

// files returns the folder after a power failure. Each edit of the directory, each
// file's size and each sector meets its own fate.
func (m image) files(survivor fate) Files {
	files, entries := Files{}, m.directory(survivor)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		versions := m.versions[entries[name]]
		if len(versions) == 1 {
			files[name] = versions[0]
			continue
		}
		data := make([]byte, len(versions[survivor(len(versions))]))
		for at := 0; at < len(data); at += sectorSize {
			version := versions[survivor(len(versions))]
			copy(data[at:], version[min(at, len(version)):min(at+sectorSize, len(version))])
		}
		files[name] = data
	}
	return files
}
