package protocol

import (
	"crypto/tls"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"
)

// lingerConn notes the last read deadline, which is how long hangUp would wait.
type lingerConn struct {
	net.Conn
	until time.Time
}

func (*lingerConn) CloseWrite() error { return nil }

func (c *lingerConn) SetReadDeadline(t time.Time) error {
	c.until = t
	return c.Close()
}

// quitter ends its connection at the first command.
type quitter struct{ conn *Conn }

func (q quitter) Handle([]Command) int { q.conn.Quit(); return 1 }
func (quitter) Settle() error          { return nil }
func (quitter) Close()                 {}

func TestOnlyTrustedClientsLingerWhenNoSlotIsFree(t *testing.T) {
	distrust := func(c *Conn) { c.SetTrusted(false) }
	for name, test := range map[string]struct {
		greet   func(*Conn)
		config  *tls.Config
		room    int
		lingers bool
	}{
		"trusted":               {greet: func(*Conn) {}, lingers: true},
		"untrusted":             {greet: distrust},
		"untrusted, with room":  {greet: distrust, room: 1, lingers: true},
		"turned away":           {greet: (*Conn).Quit},
		"turned away with room": {greet: (*Conn).Quit, room: 1, lingers: true},
		"turned away from TLS":  {greet: (*Conn).Quit, config: new(tls.Config)},
	} {
		t.Run(name, func(t *testing.T) {
			near, far := net.Pipe()
			defer far.Close()
			if test.config == nil {
				go func() { _, _ = io.WriteString(far, "QUIT\r\n") }()
			}
			socket, slots := &lingerConn{Conn: near}, make(lingerSlots, test.room)
			conn := newConn(socket, test.config, Limits{}.withDefaults(), new(atomic.Int64))
			conn.serve(func(c *Conn) Handler { test.greet(c); return quitter{c} }, slots, func() {})
			if lingers := socket.until.After(time.Now()); lingers != test.lingers {
				t.Errorf("lingers: got %v, want %v", lingers, test.lingers)
			}
			if err := conn.CutOffCause(); err != nil || len(slots) > 0 {
				t.Errorf("ended with error %v, and %d slots taken", err, len(slots))
			}
		})
	}
}
