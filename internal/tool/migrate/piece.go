package migrate

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"
	"github.com/zeebo/xxh3"
)

// The sizes that bound memory, and how long a command holds up a server.
const (
	batchKeys    = 1000
	batchBytes   = 4 << 20
	smallBytes   = 256 << 10 // the most that a key may weigh and still travel in a batch
	pieceBytes   = 1 << 20
	pieceMembers = 10_000
)

// A kind is a type of value, as TYPE names it.
type kind string

const (
	kindString kind = "string"
	kindHash   kind = "hash"
	kindList   kind = "list"
	kindSet    kind = "set"
	kindSorted kind = "zset"
	kindBoard  kind = "board" // which TYPE calls a sorted set
	kindNone   kind = "none"
)

// kinds has the commands for each kind that can be copied.
var kinds = map[kind]struct {
	read, add, length string
	stride            int // words to an element
}{
	kindString: {"GETRANGE", "APPEND", "STRLEN", 1},
	kindHash:   {"HSCAN", "HSET", "HLEN", 2},
	kindList:   {"LRANGE", "RPUSH", "LLEN", 1},
	kindSet:    {"SSCAN", "SADD", "SCARD", 1},
	kindSorted: {"ZSCAN", "ZADD", "ZCARD", 2},
}

// A span says which piece to read: a cursor or an index, and a count of elements; or, in a
// string, an offset and a count of bytes.
type span struct{ at, count uint64 }

// nextAfter takes how many bytes or list elements a span has given.
func (s span) nextAfter(length int) uint64 {
	if uint64(length) < s.count {
		return 0
	}
	return s.at + s.count
}

// whole is a span that should cover a small key of the given weight.
func (k kind) whole(weight int64) span {
	if k == kindString {
		return span{count: uint64(weight) + 1}
	}
	const leastElementBytes = 8
	return span{count: min(uint64(weight)/leastElementBytes+1, pieceMembers)}
}

// first is the span that begins a large key, whose elements may be of any size.
func (k kind) first() span {
	if k == kindString {
		return span{count: pieceBytes}
	}
	return span{count: 8}
}

// A piece is part of a value, in the words that the server gave.
type piece struct {
	kind  kind
	span  span
	words []string
	next  uint64 // where the following piece is, or 0 after the last
}

// request queues a read, and returns what gives its piece once the pipeline has run.
func (k kind) request(ctx context.Context, pipe redis.Pipeliner, key string, s span) func() (piece, error) {
	if k == kindString {
		reply := redis.NewStringCmd(ctx, kinds[k].read, key, s.at, s.at+s.count-1)
		_ = pipe.Process(ctx, reply) // only queues
		return func() (piece, error) {
			return piece{k, s, []string{reply.Val()}, s.nextAfter(len(reply.Val()))}, reply.Err()
		}
	}
	if k == kindList {
		reply := pipe.LRange(ctx, key, int64(s.at), int64(s.at+s.count-1))
		return func() (piece, error) { return piece{k, s, reply.Val(), s.nextAfter(len(reply.Val()))}, reply.Err() }
	}
	reply := redis.NewScanCmd(ctx, nil, kinds[k].read, key, s.at, "COUNT", s.count)
	_ = pipe.Process(ctx, reply) // only queues
	return func() (piece, error) {
		words, next := reply.Val()
		return piece{k, s, words, next}, reply.Err()
	}
}

// following is the span after p. Its count moves towards what fills pieceBytes.
func (p piece) following() span {
	if p.kind == kindString {
		return span{p.next, p.span.count}
	}
	size := uint64(1)
	for _, word := range p.words {
		size += uint64(len(word))
	}
	return span{p.next, max(1, min(p.span.count*pieceBytes/size, p.span.count*8, pieceMembers))}
}

// addTo queues the command that adds the piece to a key. Scores stay in the
// source's own digits, so that nothing here can round them.
func (p piece) addTo(ctx context.Context, pipe redis.Pipeliner, key string) {
	if len(p.words) == 0 {
		return
	}
	args := append(make([]any, 0, 2+len(p.words)), kinds[p.kind].add, key)
	for i := range p.words {
		if p.kind == kindSorted {
			i ^= 1 // ZSCAN gives a member before its score, and ZADD takes it after
		}
		args = append(args, &p.words[i])
	}
	pipe.Do(ctx, args...)
}

// A digest stands for a value, in whatever order its elements were read.
type digest struct {
	Elements int64
	Sum      uint64
}

func (d *digest) add(p piece) {
	index := p.span.at
	for element := range slices.Chunk(p.words, kinds[p.kind].stride) {
		var seed uint64
		switch p.kind {
		case kindString, kindList:
			seed = index
			index++
		case kindHash:
			seed = xxh3.HashString(element[1])
		case kindSorted:
			seed = hashScore(element[1])
		}
		d.Sum += xxh3.HashStringSeed(element[0], seed)
		d.Elements++
	}
}

// hashScore goes by the number, since servers format it differently. The two zeros
// count as one: whether -0 is kept depends on the size of the set.
func hashScore(text string) uint64 {
	score, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
		return xxh3.HashString(text)
	case score == 0:
		return 0
	}
	return xxh3.HashSeed(nil, math.Float64bits(score))
}
