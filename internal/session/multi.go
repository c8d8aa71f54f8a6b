package session

import "unsafe"

// MaxMultiSize is the most memory that the commands of one MULTI may take.
const MaxMultiSize = 1 << 30

// A Multi is the commands that have been queued for EXEC.
type Multi struct {
	Commands [][][]byte
	// Failed is set once a command has been refused, which dooms the transaction.
	Failed bool

	size int
}

// Queue adds a copy of a command, unless that would exceed MaxMultiSize.
func (m *Multi) Queue(command [][]byte) bool {
	size := 0
	for _, arg := range command {
		size += len(arg)
	}
	const sliceSize = int(unsafe.Sizeof(command))
	if m.size += size + (len(command)+1)*sliceSize; m.size > MaxMultiSize {
		return false
	}
	if m.Failed {
		return true
	}
	buffer, copied := make([]byte, 0, size), make([][]byte, len(command))
	for i, arg := range command {
		buffer = append(buffer, arg...)
		copied[i] = buffer[len(buffer)-len(arg) : len(buffer) : len(buffer)]
	}
	m.Commands = append(m.Commands, copied)
	return true
}

// Fail dooms the transaction, and frees its commands.
func (m *Multi) Fail() { m.Failed, m.Commands = true, nil }
