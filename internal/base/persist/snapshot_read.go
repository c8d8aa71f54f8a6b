package persist

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"slices"
	"time"

	"go.etcd.io/bbolt"
)

// contents are the chunks that have been found in a snapshot.
type contents struct {
	Summary
	history uint64
	chunks  []chunk // in order, without the summary
	count   int     // how many there should be, or -1 if the summary is lost
}

func newContents(chunks []chunk, size int64) *contents {
	c := &contents{Size: size, chunks: chunks, count: -1}
	if len(chunks) == 0 {
		return c
	}
	last := chunks[len(chunks)-1]
	c.history, c.Position = last.history, last.position
	if last.section == summarySection && len(last.data) == 16 {
		c.Time, c.Items = time.UnixMilli(int64(le.Uint64(last.data))), int64(le.Uint64(last.data[8:]))
		c.chunks, c.count = chunks[:len(chunks)-1], int(last.number)
	}
	return c
}

// sections groups the chunks. It leaves out a section whose start is lost.
func (c *contents) sections() (sections [][][]byte) {
	current := uint32(summarySection)
	for _, chunk := range c.chunks {
		if chunk.section == chunk.number {
			sections, current = append(sections, nil), chunk.section
		}
		if last := len(sections) - 1; last >= 0 && chunk.section == current {
			sections[last] = append(sections[last], chunk.data)
		}
	}
	return sections
}

// viewSnapshot calls use with the contents of a snapshot that is wholly sound.
// They are valid until it returns.
func viewSnapshot(path string, use func(*contents) error) error {
	size, err := verifyFooter(path)
	if err != nil {
		return err
	}
	db, err := bbolt.Open(path, fileMode, &bbolt.Options{ReadOnly: true, Timeout: time.Second})
	if err != nil {
		return &os.PathError{Op: "open", Path: path, Err: err}
	}
	return errors.Join(db.View(func(tx *bbolt.Tx) error {
		var chunks []chunk
		if bucket := tx.Bucket(chunksBucket); bucket != nil {
			cursor := bucket.Cursor()
			for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
				c, _, ok := parseChunk(value)
				if !ok || int(c.number) != len(chunks) {
					return damaged(path, "chunk %d is damaged", len(chunks))
				}
				chunks = append(chunks, c)
			}
		}
		c := newContents(chunks, size)
		if c.count < 0 {
			return damaged(path, "its summary is missing")
		}
		return use(c)
	}), db.Close())
}

// salvageSnapshot finds the sound chunks of a damaged file, without bbolt.
func salvageSnapshot(file []byte) *contents {
	var chunks []chunk
	for rest := file; ; {
		at := bytes.Index(rest, []byte(chunkMagic))
		if at < 0 {
			break
		}
		c, size, ok := parseChunk(rest[at:])
		if ok && (len(chunks) == 0 || c.history == chunks[0].history && c.position == chunks[0].position) {
			chunks = append(chunks, c)
		}
		rest = rest[at+max(size, 1):]
	}
	// bbolt leaves old copies of the pages that it rewrites.
	slices.SortFunc(chunks, func(a, b chunk) int { return cmp.Compare(a.number, b.number) })
	chunks = slices.CompactFunc(chunks, func(a, b chunk) bool { return a.number == b.number })
	return newContents(chunks, int64(len(file)))
}
