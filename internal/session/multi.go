package session

import (
	"errors"
	"unsafe"
)

// maxMultiSize is the most memory that the commands of one MULTI may take.
const maxMultiSize = 1 << 30

// Why a command cannot be queued.
var (
	ErrMultiSize   = errors.New("a transaction holds at most 1 GiB of commands")
	ErrAllowance   = errors.New("a read-only client holds at most 4 MiB of queued commands, watched keys, subscriptions and prefixes")
	ErrOutOfMemory = errors.New("memory is full")
)

// A Multi is the commands that have been queued for EXEC. They stay valid until the
// session's next Begin.
type Multi struct {
	Commands [][][]byte
	// Failed is set once a command has been refused, which dooms the transaction.
	Failed bool

	size int
	// The chunks that the next command is copied to:
	args  [][]byte
	bytes []byte
}

// Begin opens a transaction. No lock may be held.
func (s *Session) Begin() {
	if s.spareMulti == nil {
		s.spareMulti = new(Multi)
	}
	m := s.spareMulti
	m.Commands, m.Failed, m.size, m.args, m.bytes = m.Commands[:0], false, 0, m.args[:0], m.bytes[:0]
	s.Multi = m
}

// Queue adds a copy of a command to the open transaction. After an error, the caller
// must fail that.
func (s *Session) Queue(command [][]byte) error {
	m, length := s.Multi, 0
	if m.Failed {
		return nil
	}
	for _, arg := range command {
		length += len(arg)
	}
	const sliceSize = int(unsafe.Sizeof(command))
	if m.size += length + (len(command)+1)*sliceSize; m.size > maxSpare {
		s.spareMulti = nil
	}
	switch {
	case m.size > maxMultiSize:
		return ErrMultiSize
	case s.isRationed() && s.held() > Allowance:
		return ErrAllowance
	case m.size > Allowance && s.hub.Engine.IsOutOfMemory(s.Tx.Unlock):
		return ErrOutOfMemory
	}

	const chunkArgs, chunkBytes = 32, 512
	copied, room := carve(&m.args, len(command), chunkArgs), carve(&m.bytes, length, chunkBytes)
	for i, arg := range command {
		n := copy(room, arg)
		copied[i], room = room[:n:n], room[n:]
	}
	m.Commands = append(m.Commands, copied)
	return nil
}

// carve takes n elements from the spare capacity of a chunk, or of a new one of at
// least chunkSize that replaces it.
func carve[T any](chunk *[]T, n, chunkSize int) []T {
	if cap(*chunk)-len(*chunk) < n {
		*chunk = make([]T, 0, max(n, chunkSize))
	}
	from := len(*chunk)
	*chunk = (*chunk)[:from+n]
	return (*chunk)[from : from+n : from+n]
}

// Fail dooms the transaction, and frees its commands.
func (m *Multi) Fail() { *m = Multi{Failed: true} }
