package protocol

import (
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A fixture is a server with a few commands that exercise the loop.
type fixture struct {
	*Server
	addr    string
	ran     atomic.Int64  // commands
	release chan struct{} // ends a BLOCK
	events  chan string   // how waits, streams and connections went
}

type handler struct {
	*fixture
	conn      *Conn
	settleErr error
}

var kilobyte = strings.Repeat("x", 1<<10)

func bulk(s string) string { return strings.TrimPrefix(encode(s), "*1\r\n") }

func (h *handler) Handle(batch []Command) int {
	w, command := h.conn.Writer(), batch[0]
	h.ran.Add(1)
	switch string(command[0]) {
	case "ECHO":
		w.Bulk(command[1])
	case "QUIT":
		h.conn.Quit()
		w.OK()
	case "FAIL":
		h.settleErr = errors.New("disk on fire")
		w.OK()
	case "BLOCK":
		if h.conn.Await(h.release) {
			w.Bulk(command[1])
		} else {
			h.events <- "wait abandoned"
		}
	case "STREAM":
		n, _ := ParseInt(command[1])
		w.Stream(func(w *Writer, flush func() bool) {
			for range n {
				w.BulkString(kilobyte)
				if w.Full() && !flush() {
					h.events <- "stream abandoned"
					return
				}
			}
		})
	}
	return 1
}

func (h *handler) Settle() error { return h.settleErr }
func (h *handler) Close()        { h.events <- "closed" }

func listen(t *testing.T) net.Listener {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func start(t *testing.T, l net.Listener, limits Limits) *fixture {
	f := &fixture{addr: l.Addr().String(), release: make(chan struct{}), events: make(chan string, 16)}
	f.Server = Serve(l, limits, func(c *Conn) Handler { return &handler{fixture: f, conn: c} })
	t.Cleanup(func() {
		if err := f.Close(); err != nil {
			t.Error(err)
		}
	})
	return f
}

func (f *fixture) expectEvents(t *testing.T, events ...string) {
	t.Helper()
	for _, want := range events {
		if got := <-f.events; got != want {
			t.Fatalf("event %q, want %q", got, want)
		}
	}
}

type client struct {
	*net.TCPConn
	t *testing.T
}

func dial(t *testing.T, addr string) client {
	t.Helper()
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute)) // turns a deadlock into a failure
	return client{conn.(*net.TCPConn), t}
}

func (c client) send(data string) {
	c.t.Helper()
	if _, err := io.WriteString(c, data); err != nil {
		c.t.Fatal(err)
	}
}

func (c client) expect(want string) {
	c.t.Helper()
	got := make([]byte, len(want))
	if n, err := io.ReadFull(c, got); err != nil || string(got) != want {
		c.t.Fatalf("got %d bytes %.80q, error %v; want %d bytes %.80q", n, got[:n], err, len(want), want)
	}
}

func (c client) expectEnd() {
	c.t.Helper()
	if rest, err := io.ReadAll(c); len(rest) > 0 || err != nil {
		c.t.Fatalf("got %.80q, error %v; want a clean end", rest, err)
	}
}

// An opaqueListener hides its connections' descriptors, and fails at first.
type opaqueListener struct {
	net.Listener
	failures int
}

func (l *opaqueListener) Accept() (net.Conn, error) {
	if l.failures > 0 {
		l.failures--
		return nil, syscall.EMFILE
	}
	conn, err := l.Listener.Accept()
	return struct{ net.Conn }{conn}, err
}

func TestClientWrites100kCommandsBeforeReading(t *testing.T) {
	if testing.Short() {
		t.Skip("a long pipeline")
	}
	for name, test := range map[string]struct {
		opaque bool
		limits Limits
	}{
		"default limits":       {},
		"little pending":       {limits: Limits{PendingOutput: 1 << 10}},
		"without a descriptor": {opaque: true},
	} {
		t.Run(name, func(t *testing.T) {
			l := listen(t)
			if test.opaque {
				l = &opaqueListener{Listener: l}
			}
			var requests, replies strings.Builder
			for i := range 100_000 {
				text := kilobyte[:i%401]
				requests.WriteString(encode("ECHO", text))
				replies.WriteString(bulk(text))
			}
			c := dial(t, start(t, l, test.limits).addr)
			c.send(requests.String())
			_ = c.CloseWrite()
			c.expect(replies.String())
			c.expectEnd()
		})
	}
}

func TestClientThatNeverReadsIsPausedThenDropped(t *testing.T) {
	expectPausedThenDropped(t, Limits{PendingOutput: 64 << 10, UnreadInput: 1 << 20})
	expectPausedThenDropped(t, Limits{PendingOutput: 1 << 30, TotalPendingOutput: 64 << 10, UnreadInput: 1 << 20})
}

func expectPausedThenDropped(t *testing.T, limits Limits) {
	t.Helper()
	f := start(t, listen(t), limits)
	c := dial(t, f.addr)
	command := []byte(encode("ECHO", kilobyte))
	sent := int64(0)
	for _, err := c.Write(command); err == nil; _, err = c.Write(command) {
		sent++
	}
	f.expectEvents(t, "closed")
	if ran := f.ran.Load(); ran > sent-900 {
		t.Errorf("ran %d of %d commands, want a megabyte of them left", ran, sent)
	}
}

func TestLastReplySurvivesFurtherInput(t *testing.T) {
	for last, reply := range map[string]string{
		"QUIT\r\n":      "+OK\r\n",
		"*1\r\n$-2\r\n": "-ERR Protocol error: invalid bulk length\r\n",
		"Host: a\r\n":   "",
	} {
		c := dial(t, start(t, listen(t), Limits{}).addr)
		c.send("ECHO a\r\n" + last + strings.Repeat("ECHO b\r\n", 1<<20))
		c.expect(bulk("a") + reply)
		c.expectEnd()
	}
}

func TestHTTPRequestRunsNothing(t *testing.T) {
	f := start(t, listen(t), Limits{})
	c := dial(t, f.addr)
	c.send("PUT / HTTP/1.0\r\n\r\nECHO a\r\n")
	c.expectEnd()
	if ran := f.ran.Load(); ran != 0 {
		t.Errorf("ran %d commands", ran)
	}
}

func TestFailedSettleSendsNothing(t *testing.T) {
	f := start(t, listen(t), Limits{})
	c := dial(t, f.addr)
	c.send("FAIL\r\nSTREAM 1000\r\n")
	c.expectEnd()
	f.expectEvents(t, "stream abandoned", "closed")
}

func TestAwaitReadsAheadAndKeepsTheBatch(t *testing.T) {
	f := start(t, listen(t), Limits{})
	c := dial(t, f.addr)
	c.send("ECHO a\r\nBLOCK b\r\nECHO c\r\n")
	c.expect(bulk("a"))

	const more = 16 << 10 // kilobytes: beyond what the kernel buffers
	c.send(strings.Repeat(encode("ECHO", kilobyte), more))
	close(f.release)
	c.expect(bulk("b") + bulk("c") + strings.Repeat(bulk(kilobyte), more))
}

func TestStreamKeepsReplyOrder(t *testing.T) {
	c := dial(t, start(t, listen(t), Limits{}).addr)
	c.send("ECHO a\r\nSTREAM 20000\r\nECHO b\r\n")
	_ = c.CloseWrite()
	c.expect(bulk("a") + strings.Repeat(bulk(kilobyte), 20000) + bulk("b"))
	c.expectEnd()
}

func TestWaitsEndWithTheConnection(t *testing.T) {
	for command, event := range map[string]string{
		"BLOCK b":              "wait abandoned",
		"STREAM 1000000000000": "stream abandoned",
	} {
		for _, side := range []string{"client", "server"} {
			t.Run(event+" by "+side, func(t *testing.T) {
				f := start(t, listen(t), Limits{})
				c := dial(t, f.addr)
				c.send("ECHO a\r\n" + command + "\r\nECHO c\r\n")
				c.expect(bulk("a"))
				map[string]io.Closer{"client": c, "server": f}[side].Close()
				f.expectEvents(t, event, "closed")
				if ran := f.ran.Load(); ran != 2 {
					t.Errorf("ran %d commands, want 2", ran)
				}
			})
		}
	}
}

func TestOpenCanTurnAClientAway(t *testing.T) {
	l := listen(t)
	server := Serve(l, Limits{}, func(c *Conn) Handler {
		c.Writer().Error("ERR full")
		c.Quit()
		return &handler{fixture: &fixture{events: make(chan string, 1)}, conn: c}
	})
	defer server.Close()
	c := dial(t, l.Addr().String())
	c.expect("-ERR full\r\n")
	c.expectEnd()
}

func TestServerOutlastsAcceptErrors(t *testing.T) {
	c := dial(t, start(t, &opaqueListener{listen(t), 2}, Limits{}).addr)
	c.send("ECHO a\r\n")
	c.expect(bulk("a"))
}

// Preview has every short batch wait for the other connections.
func (*handler) Preview([]Command) bool { return true }

func TestManyClientsWithoutPipelines(t *testing.T) {
	f := start(t, listen(t), Limits{})
	clients := make([]client, 12)
	for i := range clients {
		clients[i] = dial(t, f.addr)
	}
	for round := range 200 {
		for i, c := range clients {
			c.send(encode("ECHO", kilobyte[:round+i]))
		}
		for i, c := range clients {
			c.expect(bulk(kilobyte[:round+i]))
		}
	}
}
