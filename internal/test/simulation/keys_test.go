package simulation

import (
	"fmt"

	"github.com/rankd/rankd/internal/state"
)

// A reply waits for the last write to its key's stripe, and each run of the program hashes keys to
// stripes differently. So that a seed repeats all the same, no two of these share one.
var listKey, registerKey, boardKey, expiringKey, channel = keysInSeparateStripes()

func keysInSeparateStripes() (a, b, c, d, e string) {
	s := state.New()
	s.StartLogging(singleLog{new(disk)})
	var keys []string
	for i := 0; len(keys) < 5; i++ {
		key := fmt.Sprintf("k%02d", i)
		if runAlone(s, "GET "+key) == 0 {
			runAlone(s, "SET "+key+" taken")
			keys = append(keys, key)
		}
	}
	return keys[0], keys[1], keys[2], keys[3], keys[4]
}

// runAlone runs a command on a single server, and returns the position that its reply rests on.
func runAlone(s *state.State, line string) int64 {
	call := newCall(s, epoch.UnixMilli)
	if err := runCommand(call, line); err != nil {
		panic(err)
	}
	call.Unlock()
	return call.Tx.Observed()
}

// A singleLog is the [state.Log] of a server that is in no set.
type singleLog struct{ disk *disk }

func (singleLog) Reserve(int) error     { return nil }
func (singleLog) TryReserve(int) bool   { return true }
func (singleLog) ReserveSpare(int) bool { return true }
func (singleLog) Wait(int64) error      { return nil }

func (l singleLog) Append(record []byte, _ int) int64 {
	if len(record) == 0 {
		return 0
	}
	_, _ = l.disk.Append(record), l.disk.Sync() // which has no faults yet
	return l.disk.Cut()
}
