package resptest

import (
	"bufio"
	"fmt"
	"net"
	"strconv"
	"time"
)

// Patience is how long a Conn waits before it takes a server to be hung.
const Patience = 30 * time.Second

// A Protocol is a version of RESP.
type Protocol int

// The versions that HELLO accepts.
const (
	RESP2 Protocol = 2
	RESP3 Protocol = 3
)

// Protocols lists every version, for tests to range over.
var Protocols = []Protocol{RESP2, RESP3}

func (p Protocol) String() string { return fmt.Sprintf("RESP%d", int(p)) }

// A Conn is one connection to a server, for one goroutine at a time.
type Conn struct {
	socket  net.Conn
	replies *bufio.Reader
}

// NewConn speaks RESP2 on a socket, such as one with TLS.
func NewConn(socket net.Conn) *Conn { return &Conn{socket: socket, replies: bufio.NewReader(socket)} }

// Dial connects to addr. It sends nothing unless the protocol needs a HELLO.
func Dial(addr string, protocol Protocol) (*Conn, error) {
	socket, err := net.DialTimeout("tcp", addr, Patience)
	if err != nil {
		return nil, err
	}
	c := NewConn(socket)
	if protocol == RESP2 {
		return c, nil
	}
	greeting, err := c.Pipeline(Command{"HELLO", strconv.Itoa(int(protocol))})
	if err == nil && greeting[0].Type != Map {
		err = fmt.Errorf("HELLO answered %v", greeting[0])
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close closes the connection.
func (c *Conn) Close() error { return c.socket.Close() }

// Send writes the commands at once and waits for no reply.
func (c *Conn) Send(commands ...Command) error {
	var wire []byte
	for _, command := range commands {
		wire = command.appendTo(wire)
	}
	if err := c.socket.SetWriteDeadline(time.Now().Add(Patience)); err != nil {
		return err
	}
	_, err := c.socket.Write(wire)
	return err
}

// Receive reads the next reply. An error reply is a reply, not an error.
func (c *Conn) Receive() (Reply, error) {
	if err := c.socket.SetReadDeadline(time.Now().Add(Patience)); err != nil {
		return Reply{}, err
	}
	return ReadReply(c.replies)
}

// Pipeline sends the commands and then reads a reply to each. With an error it
// returns the replies that came first.
func (c *Conn) Pipeline(commands ...Command) ([]Reply, error) {
	if err := c.Send(commands...); err != nil {
		return nil, err
	}
	replies := make([]Reply, 0, len(commands))
	for _, command := range commands {
		reply, err := c.Receive()
		if err != nil {
			return replies, fmt.Errorf("reply to %.200s: %w", command, err)
		}
		replies = append(replies, reply)
	}
	return replies, nil
}
