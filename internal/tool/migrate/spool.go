package migrate

import (
	"bufio"
	"encoding/gob"
	"fmt"
	"hash/maphash"
	"io"
	"math"
	"os"
	"slices"

	"github.com/rankd/rankd/internal/tool/transfer"
)

// A spool is a list in a temporary file.
type spool[T any] struct {
	file    *os.File
	buffer  *bufio.Writer
	encoder *gob.Encoder
	length  int
}

func newSpool[T any]() (*spool[T], error) {
	file, err := transfer.CreateNameless()
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file for the list of keys: %w", err)
	}
	buffer := bufio.NewWriter(file)
	return &spool[T]{file: file, buffer: buffer, encoder: gob.NewEncoder(buffer)}, nil
}

func (s *spool[T]) close() { _ = s.file.Close() }

func (s *spool[T]) add(item T) error {
	s.length++
	return s.encoder.Encode(item)
}

// batches visits the whole list, in order, batchKeys items at a time.
func (s *spool[T]) batches(visit func([]T) error) error {
	if err := s.buffer.Flush(); err != nil {
		return err
	}
	decoder := gob.NewDecoder(io.NewSectionReader(s.file, 0, math.MaxInt64))
	for left := s.length; left > 0; left -= batchKeys {
		batch := make([]T, min(left, batchKeys))
		for i := range batch {
			if err := decoder.Decode(&batch[i]); err != nil {
				return err
			}
		}
		if err := visit(batch); err != nil {
			return err
		}
	}
	return nil
}

// shareNames is about how many names a roster has in memory at once.
const shareNames = 200_000

// A roster is a set of names on disk. Their hashes divide them into shares, so
// that a name and its repeats meet in a share that fits in memory.
type roster struct {
	seed   maphash.Seed
	shares []share
}

type share struct {
	*spool[string]
	taken int // how many distinct names takeNew has given out
}

func newRoster(expected int64) (*roster, error) {
	r := &roster{seed: maphash.MakeSeed()}
	for range expected/shareNames + 1 {
		names, err := newSpool[string]()
		if err != nil {
			r.close()
			return nil, err
		}
		r.shares = append(r.shares, share{spool: names})
	}
	return r, nil
}

func (r *roster) close() {
	for _, s := range r.shares {
		s.close()
	}
}

func (r *roster) add(name string) error {
	return r.shares[maphash.String(r.seed, name)%uint64(len(r.shares))].add(name)
}

// takeNew visits, in batches, each name that it has not visited before.
func (r *roster) takeNew(visit func([]string) error) error {
	for i := range r.shares {
		s := &r.shares[i]
		names, err := s.distinct()
		if err != nil {
			return err
		}
		for batch := range slices.Chunk(names[s.taken:], batchKeys) {
			if err := visit(batch); err != nil {
				return err
			}
		}
		s.taken = len(names)
	}
	return nil
}

// distinct returns the names in the order in which each was first added.
func (s *share) distinct() (names []string, err error) {
	seen := map[string]bool{}
	err = s.batches(func(batch []string) error {
		for _, name := range batch {
			if !seen[name] {
				seen[name] = true
				names = append(names, name)
			}
		}
		return nil
	})
	return names, err
}
