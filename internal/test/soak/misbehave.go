package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/test/peer"
)

// The server may cut off any client in this file, so only a failure to connect
// is an error.

// intrude sends text on a new connection, lingers, and leaves without a word: half
// of the time with a reset, as after a crash.
func (v visit) intrude(text string, stay time.Duration, linger func(context.Context, net.Conn)) error {
	conn, err := net.Dial("tcp", v.addr)
	if err != nil {
		return err
	}
	defer conn.Close()
	if v.rng.IntN(2) == 0 {
		if err := conn.(*net.TCPConn).SetLinger(0); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(v.ctx, time.Duration(v.rng.Int64N(int64(stay))))
	defer cancel()
	context.AfterFunc(ctx, func() { conn.Close() }) // ends a read or a write that waits
	if _, err := io.WriteString(conn, text); err == nil {
		linger(ctx, conn)
	}
	return nil
}

func readNothing(ctx context.Context, _ net.Conn) { <-ctx.Done() }

// authenticated encodes the lines as inline commands, after the password.
func (v visit) authenticated(lines ...string) string {
	return "AUTH " + v.password + "\r\n" + strings.Join(lines, "\r\n") + "\r\n"
}

// stalls sends the lines and reads nothing, for up to stay.
func stalls(stay time.Duration, lines ...string) func(visit) error {
	return func(v visit) error { return v.intrude(v.authenticated(lines...), stay, readNothing) }
}

// readsSlowly asks for one of some huge replies, and sips at it.
func readsSlowly(lines ...string) func(visit) error {
	return func(v visit) error {
		line := lines[v.rng.IntN(len(lines))]
		return v.intrude(v.authenticated(line), 30*time.Second, func(ctx context.Context, conn net.Conn) {
			for peer.Pause(ctx, 100*time.Millisecond) == nil {
				if _, err := io.CopyN(io.Discard, conn, 8<<10); err != nil {
					return
				}
			}
		})
	}
}

func neverAuthenticates(v visit) error {
	openings := []string{"", "PING\r\n", "AUTH wrong\r\n", "*2\r\n$4\r\nAUTH\r\n$100\r\nhalf"}
	return v.intrude(openings[v.rng.IntN(len(openings))], time.Minute, readNothing)
}

func vanishesMidCommand(v visit) error {
	const promised = 1 << 20
	start := fmt.Sprintf("*3\r\n$3\r\nSET\r\n$4\r\nhalf\r\n$%d\r\n%s", promised, strings.Repeat("x", v.rng.IntN(promised)))
	return v.intrude(v.authenticated("PING")+start, time.Second, readNothing)
}
