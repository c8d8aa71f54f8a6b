package command

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/rankd/rankd/internal/engine"
	"github.com/rankd/rankd/internal/session"
	"github.com/rankd/rankd/protocol"
)

// Garbage costs resident memory as well as time.
func TestHotCommandsDoNotAllocate(t *testing.T) {
	e := engine.New(engine.Options{})
	defer e.Close()
	c := NewServer(session.NewHub(e, session.Passwords{})).NewLocal()
	defer c.Close()
	batchOf := func(format string, from, n int) (batch []protocol.Command) {
		for i := range n {
			batch = append(batch, bytes.Fields(fmt.Appendf(nil, format, from+i)))
		}
		return batch
	}
	c.Do(batchOf("RANK.CREATE board PERIOD all VOTEWEIGHT %d", 1, 1))
	for _, format := range []string{"ZADD large %d m%[1]d", "SADD set m%d", "RANK.ADD board m%d %[1]d"} {
		c.Do(batchOf(format, 0, 20_000))
	}
	for _, format := range []string{
		"ZINCRBY large 1000.25 m%d", "ZADD large XX GT 1 m%d", "ZSCORE large m%d", "ZREVRANK large m%d", "SISMEMBER set m%d",
		"RANK.ADD board m%d 1000.25", "ZINCRBY board 1000.25 m%d", "RANK.GET board m%d",
	} {
		batch := batchOf(format, 5000, window)
		if n := testing.AllocsPerRun(20, func() { c.Do(batch) }); n > 0 {
			t.Errorf("%s allocates %v times for %d commands", format, n, window)
		}
	}
}
