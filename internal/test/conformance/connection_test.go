package conformance

import (
	"errors"
	"io"
	"testing"
)

func TestQuitClosesTheConnection(t *testing.T) {
	srv := startRankd(t)
	c := connect(t, srv)
	c.Send("QUIT", "SADD trace a")
	c.Expect("+OK")
	if reply, err := c.Conn.Receive(); !errors.Is(err, io.EOF) {
		t.Errorf("after QUIT got %v (error %v), want the end of the stream", reply, err)
	}
	connect(t, srv).Check("EXISTS trace", ":0")
}

func TestConnectionsKeepTheirOwnState(t *testing.T) {
	srv := startRankd(t)
	first := connect(t, srv)
	firstID := integer(t, first.Do("CLIENT", "ID"))
	first.Prepare("HELLO 3 SETNAME first", "SELECT 1", "SADD k a", "MULTI", "SADD queued a")

	second := connect(t, srv)
	if secondID := integer(t, second.Do("CLIENT", "ID")); secondID <= firstID {
		t.Errorf("the later connection has id %d, the earlier %d", secondID, firstID)
	}
	second.Check("CLIENT GETNAME", "$-1")
	second.Check("EXISTS k", ":0")
	second.Prepare("SELECT 1")
	second.Check("KEYS *", `["k"]`)
}
