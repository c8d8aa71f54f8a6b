package server

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
)

func TestStreamedKeysIsLoggedWithAllItsTime(t *testing.T) {
	c := startLocal(t)
	stats := c.client.server.Stats
	for i := range command.LongWork {
		c.Do([]protocol.Command{bytes.Fields(fmt.Appendf(nil, "SET key%d 1", i))})
	}
	stats.SlowLog.SlowerThan.Store(0)
	before := len(stats.SlowLog.Entries())

	c.client.Handle([]protocol.Command{bytes.Fields([]byte("KEYS key*"))})
	if entries := stats.SlowLog.Entries()[before:]; len(entries) > 0 {
		t.Fatalf("before the keys have been matched, the log has %v", entries)
	}
	c.client.Reply.Bytes()
	entries, total := stats.SlowLog.Entries()[before:], stats.CommandStats()[0].Time
	if len(entries) != 1 || fmt.Sprint(entries[0].Args) != "[KEYS key*]" || entries[0].Took != total {
		t.Errorf("the log has %v, and KEYS took %v", entries, total)
	}
}
