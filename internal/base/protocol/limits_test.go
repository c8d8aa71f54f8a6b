package protocol

import (
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"
)

// A guarded handler trusts a client that says AUTH, and reports why it ended.
type guarded struct {
	conn  *Conn
	ended chan error
}

func (g guarded) Handle(batch []Command) int {
	switch w := g.conn.Writer(); string(batch[0][0]) {
	case "AUTH":
		g.conn.SetTrusted(true)
		w.OK()
	case "FLOOD":
		w.Stream(func(w *Writer, flush func() bool) {
			for !w.Full() || flush() {
				w.BulkString(kilobyte)
			}
		})
	default:
		w.Int(int64(len(batch[0])))
	}
	return 1
}

func (guarded) Settle() error { return nil }
func (g guarded) Close()      { g.ended <- g.conn.CutOffCause() }

func dialGuarded(t *testing.T, limits Limits, request string) (client *net.TCPConn, ended <-chan error) {
	l, causes := listen(t), make(chan error, 1)
	server := Serve(l, limits, func(conn *Conn) Handler {
		conn.SetTrusted(false)
		return guarded{conn, causes}
	})
	t.Cleanup(func() { server.Close() })
	client, err := net.DialTCP("tcp", nil, l.Addr().(*net.TCPAddr))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	if _, err := io.WriteString(client, request); err != nil {
		t.Fatal(err)
	}
	return client, causes
}

func TestUntrustedClientsGetSmallLimits(t *testing.T) {
	many := encode(strings.Fields(strings.Repeat("x ", 11))...)
	for request, want := range map[string]string{
		many:                  "-ERR Protocol error: unauthenticated multibulk length\r\n",
		"*1\r\n$16385\r\n":    "-ERR Protocol error: unauthenticated bulk length\r\n",
		encode("AUTH") + many: "+OK\r\n:11\r\n",
	} {
		client, _ := dialGuarded(t, Limits{}, request)
		if err := client.CloseWrite(); err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(client); string(got) != want {
			t.Errorf("%q: got %q (%v), want %q", request, got, err, want)
		}
	}
}

func TestUntrustedClientIsCutOffAtItsDeadline(t *testing.T) {
	_, ended := dialGuarded(t, Limits{UntrustedTime: time.Millisecond}, "")
	if err := <-ended; !errors.Is(err, errUntrustedTime) {
		t.Errorf("ended by %v", err)
	}
}

func TestStalledReaderIsCutOff(t *testing.T) {
	_, ended := dialGuarded(t, Limits{StallTime: 10 * time.Millisecond}, "AUTH\r\nFLOOD\r\n")
	if err := <-ended; !errors.Is(err, errStalled) {
		t.Errorf("ended by %v", err)
	}
}
