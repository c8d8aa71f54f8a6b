package transfer

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/zeebo/xxh3"
)

// A keepRule says which of a member's scores counts. Its value is ZADD's flag.
type keepRule string

const (
	keepLast    keepRule = ""
	keepHighest keepRule = "GT"
	keepLowest  keepRule = "LT"
)

// prefers reports whether a later score takes the place of an earlier one.
func (k keepRule) prefers(later, earlier float64) bool {
	return k == keepLast || k == keepHighest && later > earlier || k == keepLowest && later < earlier
}

// A rowSet is a set of positions in the input, at a bit for each.
type rowSet struct {
	bits  []byte
	count int
}

func (s *rowSet) add(position uint64) {
	s.bits[position/8] |= 1 << (position % 8)
	s.count++
}

// without leaves the set's rows out of the input.
func (s *rowSet) without(source batches) batches {
	return func(yield func(*batch, error) bool) {
		position := -1
		for b, err := range source {
			if err == nil {
				b = b.filter(func(*row) bool {
					position++
					return s.bits[position/8]&(1<<(position%8)) == 0
				})
			}
			if !yield(b, err) {
				return
			}
		}
	}
}

// An attempt is a row with its member hashed, widely enough that no two collide.
type attempt struct {
	member   xxh3.Uint128
	score    float64
	position uint64
}

// findRepeats returns the rows that lose to another of the same member. A map of all
// the members would grow with the input, so it partitions them by hash on disk, and
// maps one partition at a time.
func findRepeats(ctx context.Context, source batches, rows int, keep keepRule) (*rowSet, error) {
	file, err := CreateNameless()
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file: %w", err)
	}
	defer file.Close()
	p := partitioner{file: file, partitions: make([]partition, rows/partitionRows+1)}
	if err := p.fill(ctx, source); err != nil {
		return nil, err
	}

	losers, winners := &rowSet{bits: make([]byte, rows/8+1)}, map[xxh3.Uint128]attempt{}
	for i := range p.partitions {
		clear(winners)
		err := p.visit(i, func(a attempt) {
			switch earlier, isRepeat := winners[a.member]; {
			case !isRepeat:
				winners[a.member] = a
			case keep.prefers(a.score, earlier.score):
				losers.add(earlier.position)
				winners[a.member] = a
			default:
				losers.add(a.position)
			}
		})
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, err
		}
	}
	return losers, nil
}

const (
	partitionRows = 1 << 15 // on average, which makes a map of about 3 MB
	attemptBytes  = 32
	blockBytes    = 128 * attemptBytes
)

// A partitioner keeps attempts in one file, in blocks that each belong to a partition.
type partitioner struct {
	file       *os.File
	size       int64
	partitions []partition
}

type partition struct {
	blocks []int64 // their offsets
	tail   []byte  // less than a block, not yet written
}

func (p *partitioner) fill(ctx context.Context, source batches) error {
	var position uint64
	for b, err := range source {
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
		for r := range b.all {
			if err := p.add(attempt{xxh3.Hash128(r.Member), r.Score, position}); err != nil {
				return fmt.Errorf("cannot keep the rows in a temporary file: %w", err)
			}
			position++
		}
	}
	return nil
}

func (p *partitioner) add(a attempt) error {
	part := &p.partitions[a.member.Lo%uint64(len(p.partitions))]
	for _, word := range [...]uint64{a.member.Hi, a.member.Lo, math.Float64bits(a.score), a.position} {
		part.tail = binary.LittleEndian.AppendUint64(part.tail, word)
	}
	if len(part.tail) < blockBytes {
		return nil
	}
	_, err := p.file.Write(part.tail)
	part.blocks, part.tail = append(part.blocks, p.size), part.tail[:0]
	p.size += blockBytes
	return err
}

// visit gives a partition's attempts in the order that they were added.
func (p *partitioner) visit(i int, each func(attempt)) error {
	decode := func(block []byte) {
		for record := range slices.Chunk(block, attemptBytes) {
			word := func(n int) uint64 { return binary.LittleEndian.Uint64(record[8*n:]) }
			each(attempt{xxh3.Uint128{Hi: word(0), Lo: word(1)}, math.Float64frombits(word(2)), word(3)})
		}
	}
	block := make([]byte, blockBytes)
	for _, offset := range p.partitions[i].blocks {
		if _, err := p.file.ReadAt(block, offset); err != nil {
			return err
		}
		decode(block)
	}
	decode(p.partitions[i].tail)
	return nil
}
