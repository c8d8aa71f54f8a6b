package stats

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/command"
)

// A SlowLog is the latest commands that took long.
type SlowLog struct {
	// SlowerThan is the microseconds from which a command goes in. Below 0, none does.
	SlowerThan atomic.Int64
	MaxLen     atomic.Int64

	mu      sync.Mutex
	nextID  int64
	entries []SlowEntry // oldest first, and never overwritten
}

// A SlowEntry is one of them.
type SlowEntry struct {
	ID   int64
	Took time.Duration
	Args []string
	Origin
}

// An Origin is when a command ran, and for whom.
type Origin struct {
	At         time.Time
	Addr, Name string
}

func (l *SlowLog) isSlow(took time.Duration) bool {
	limit := l.SlowerThan.Load()
	return limit >= 0 && took.Microseconds() >= limit
}

func (l *SlowLog) add(s *command.Spec, args [][]byte, took time.Duration, from Origin) {
	if s.Name == "exec" { // its commands are there by themselves
		return
	}
	entry := SlowEntry{Took: took, Args: abridge(s, args), Origin: from}
	l.mu.Lock()
	defer l.mu.Unlock()
	entry.ID = l.nextID
	l.nextID++
	l.entries = append(l.entries, entry)
	l.entries = l.entries[max(int64(len(l.entries))-l.MaxLen.Load(), 0):]
}

// abridge copies as much of a command as is worth keeping and safe to show.
func abridge(s *command.Spec, args [][]byte) (kept []string) {
	const maxArguments = 32
	for i, arg := range args {
		switch {
		case i == maxArguments-1 && len(args) > maxArguments:
			return append(kept, fmt.Sprintf("... (%d more arguments)", len(args)-i))
		case s.Flags&command.Secret != 0 && i > strings.Count(s.Name, "|"):
			kept = append(kept, "(redacted)")
		case len(arg) > command.MaxExcerpt:
			kept = append(kept, fmt.Sprintf("%s... (%d more bytes)", arg[:command.MaxExcerpt], len(arg)-command.MaxExcerpt))
		default:
			kept = append(kept, string(arg))
		}
	}
	return kept
}

// Entries returns them all, oldest first. They must not be modified.
func (l *SlowLog) Entries() []SlowEntry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.entries
}

// Reset removes the entries.
func (l *SlowLog) Reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = nil
}
