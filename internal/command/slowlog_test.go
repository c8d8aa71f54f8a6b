package command

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/rankd/rankd/internal/engine"
	"github.com/rankd/rankd/internal/session"
	"github.com/rankd/rankd/protocol"
)

func TestStreamedKeysIsLoggedWithAllItsTime(t *testing.T) {
	e := engine.New(engine.Options{})
	defer e.Close()
	server := NewServer(session.NewHub(e, session.Passwords{}))
	c := server.NewLocal()
	defer c.Close()
	for i := range longWork {
		c.Do([]protocol.Command{bytes.Fields(fmt.Appendf(nil, "SET key%d 1", i))})
	}
	e.Tunables.SlowerThan.Store(0)
	before := len(server.slowLog.all())

	c.client.Handle([]protocol.Command{bytes.Fields([]byte("KEYS key*"))})
	if entries := server.slowLog.all()[before:]; len(entries) > 0 {
		t.Fatalf("before the keys have been matched, the log has %v", entries)
	}
	c.client.reply.Bytes()
	entries, total := server.slowLog.all()[before:], server.tallies[table["keys"].number].nanoseconds.Load()
	if len(entries) != 1 || fmt.Sprint(entries[0].args) != "[KEYS key*]" || int64(entries[0].took) != total {
		t.Errorf("the log has %v, and KEYS took %d ns", entries, total)
	}
}
