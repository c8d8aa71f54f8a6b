package transfer

import (
	"fmt"
	"os"
)

// A spool keeps rows on disk between their check and their use, since standard
// input cannot be read twice and a file may change.
type spool struct {
	file    *os.File
	extents []extent
	rows    int
}

// An extent stands for a batch in the file, where each follows the one before.
type extent struct {
	file       *string
	rows, size int
}

func newSpool() (*spool, error) {
	file, err := CreateNameless()
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file: %w", err)
	}
	return &spool{file: file}, nil
}

func (s *spool) fill(source batches) error {
	for b, err := range source {
		if err != nil {
			return err
		}
		if _, err := s.file.Write(b.Buffer); err != nil {
			return fmt.Errorf("cannot keep the rows in a temporary file: %w", err)
		}
		s.extents, s.rows = append(s.extents, extent{b.file, b.rows, len(b.Buffer)}), s.rows+b.rows
	}
	return nil
}

func (s *spool) batches(yield func(*batch, error) bool) {
	var offset int64
	for _, e := range s.extents {
		b := &batch{file: e.file, rows: e.rows}
		b.Buffer = make([]byte, e.size)
		_, err := s.file.ReadAt(b.Buffer, offset)
		if !yield(b, err) || err != nil {
			return
		}
		offset += int64(e.size)
	}
}
