package resptest

import (
	"testing"
)

// A Client is a Conn whose failures end the test, so it belongs to the test's
// own goroutine. Other goroutines use its Conn.
type Client struct {
	Conn *Conn
	tb   testing.TB
}

// Open connects to addr until the test ends.
func Open(tb testing.TB, addr string, protocol Protocol) *Client {
	tb.Helper()
	conn, err := Dial(addr, protocol)
	c := &Client{Conn: conn, tb: tb}
	c.must(err)
	tb.Cleanup(func() { conn.Close() })
	return c
}

// Do sends one command and returns its reply.
func (c *Client) Do(args ...string) Reply {
	c.tb.Helper()
	return c.Pipeline(args)[0]
}

// Pipeline is [Conn.Pipeline].
func (c *Client) Pipeline(commands ...Command) []Reply {
	c.tb.Helper()
	replies, err := c.Conn.Pipeline(commands...)
	c.must(err)
	return replies
}

// Send writes the lines, each split by [Words], and waits for no reply.
func (c *Client) Send(lines ...string) {
	c.tb.Helper()
	c.must(c.Conn.Send(Lines(lines...)...))
}

// Expect requires the next reply to print as want; see [Reply.String].
func (c *Client) Expect(want string) {
	c.tb.Helper()
	got, err := c.Conn.Receive()
	if err != nil {
		c.tb.Fatalf("waiting for %s: %v", want, err)
	}
	if got.String() != want {
		c.tb.Fatalf("got %v, want %s", got, want)
	}
}

// Check sends one line and requires its reply to print as want.
func (c *Client) Check(line, want string) {
	c.tb.Helper()
	if got := c.Do(Words(line)...); got.String() != want {
		c.tb.Fatalf("%s: got %v, want %s", line, got, want)
	}
}

// Prepare runs the lines, each split by [Words], and requires that none fails.
func (c *Client) Prepare(lines ...string) {
	c.tb.Helper()
	for _, line := range lines {
		if got := c.Do(Words(line)...); got.Type == Error {
			c.tb.Fatalf("%s: %v", line, got)
		}
	}
}

func (c *Client) must(err error) {
	c.tb.Helper()
	if err != nil {
		c.tb.Fatal(err)
	}
}
