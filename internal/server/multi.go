package server

import (
	"cmp"
	"unsafe"
)

// maxSpare is the size up to which a client keeps the memory of a transaction or a
// watch for its next.
const maxSpare = 4 << 10

// A transaction is the commands that have been queued for EXEC.
type transaction struct {
	isOpen bool
	// refusal is the error of the first command that was refused, which dooms the transaction.
	refusal  error
	commands [][][]byte
	size     int

	// The chunks that the next command is copied to:
	args  [][]byte
	bytes []byte
}

// begin overwrites the commands of the last transaction, so no lock may be held.
func (t *transaction) begin() {
	*t = transaction{isOpen: true, commands: t.commands[:0], args: t.args[:0], bytes: t.bytes[:0]}
}

// end returns the commands, which stay valid until the next begin.
func (t *transaction) end() [][][]byte {
	commands := t.commands
	if t.size > maxSpare {
		*t = transaction{}
	}
	t.isOpen, t.size = false, 0
	return commands
}

// fail dooms the transaction, and frees its commands.
func (t *transaction) fail(refusal error) {
	*t = transaction{isOpen: true, refusal: cmp.Or(t.refusal, refusal)}
}

// weigh counts a command that is about to be added, and returns its bytes.
func (t *transaction) weigh(command [][]byte) (length int) {
	for _, arg := range command {
		length += len(arg)
	}
	const sliceSize = int(unsafe.Sizeof(command))
	t.size += length + (len(command)+1)*sliceSize
	return length
}

// add queues a copy of a command of so many bytes.
func (t *transaction) add(command [][]byte, length int) {
	const chunkArgs, chunkBytes = 32, 512
	copied, room := carve(&t.args, len(command), chunkArgs), carve(&t.bytes, length, chunkBytes)
	for i, arg := range command {
		n := copy(room, arg)
		copied[i], room = room[:n:n], room[n:]
	}
	t.commands = append(t.commands, copied)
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
