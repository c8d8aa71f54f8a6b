package server

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
)

// allocations takes the least of a few counts, as those include the server's background work.
func allocations(c *Local, batch []protocol.Command) float64 {
	count := func() float64 { return testing.AllocsPerRun(20, func() { c.Do(batch) }) }
	return min(count(), count(), count())
}

// Garbage costs resident memory as well as time.
func TestHotCommandsDoNotAllocate(t *testing.T) {
	c := startLocal(t)
	batchOf := func(format string, from, n int) (batch []protocol.Command) {
		for i := range n {
			batch = append(batch, bytes.Fields(fmt.Appendf(nil, format, from+i)))
		}
		return batch
	}
	c.Do(batchOf("RANK.CREATE board PERIOD all PERIOD day ROLLING 7d VOTEWEIGHT %d", 1, 1))
	for _, format := range []string{"ZADD large %d m%[1]d", "SADD set m%d", "HSET hash m%d 1", "SET m%d 1", "SET text%d 0123456789", "RANK.ADD board m%d %[1]d"} {
		c.Do(batchOf(format, 0, 20_000))
	}
	for _, format := range []string{
		"ZINCRBY large 1000.25 m%d", "ZADD large XX GT 1 m%d", "ZSCORE large m%d", "ZREVRANK large m%d", "SISMEMBER set m%d",
		"GET m%d", "INCR m%d", "SET m%d 5", "SET text%d abcdefghij EX 100", "HGET hash m%d", "HINCRBY hash m%d 7",
		"HSET hash m%d a-value-of-some-length", "HSET profile m%d 5", "HINCRBY profile m%d 7", "HGET profile m%d",
		"RANK.ADD board m%d 1000.25", "ZINCRBY board 1000.25 m%d", "RANK.GET board m%d",
	} {
		batch := batchOf(format, 5000, command.Window)
		most := 0.0
		if strings.Contains(format, "board") {
			most = 3 // for a whole window, since its four trees do allocate now and then under -race
		}
		if n := allocations(c, batch); n > most {
			t.Errorf("%s allocates %v times for %d commands", format, n, command.Window)
		}
	}
}

func TestHousekeepingAllocatesLittle(t *testing.T) {
	c := startLocal(t)
	for script, most := range map[string]float64{
		"MULTI; EXEC": 0, "MULTI; GET key; DISCARD": 0, "MULTI; GET key; EXEC": 1, "WATCH key; UNWATCH": 1,
		"COMMAND INFO zadd": 0, "COMMAND DOCS zadd": 0, "CONFIG GET maxmemory": 0, "CONFIG RESETSTAT": 0,
		"CLIENT KILL ID 7": 0, "PUBLISH news text": 0, "INFO": 12, // with room for the buffers that a pool drops under -race
	} {
		var batch []protocol.Command
		for line := range bytes.SplitSeq([]byte(script), []byte(";")) {
			batch = append(batch, bytes.Fields(line))
		}
		if n := allocations(c, batch); n > most {
			t.Errorf("%s allocates %v times, want at most %v", script, n, most)
		}
	}
}
