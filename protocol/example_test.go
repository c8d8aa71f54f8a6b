package protocol_test

import (
	"fmt"
	"io"
	"net"

	"github.com/rankd/rankd/protocol"
)

// A counter answers every command but QUIT with its number of arguments.
type counter struct{ conn *protocol.Conn }

func (c counter) Handle(batch []protocol.Command) int {
	w := c.conn.Writer()
	for i, command := range batch {
		if string(command[0]) == "QUIT" {
			c.conn.Quit()
			return i + 1
		}
		if w.Int(int64(len(command) - 1)); w.Full() {
			return i + 1
		}
	}
	return len(batch)
}

func (counter) Settle() error { return nil }
func (counter) Close()        {}

func ExampleServe() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	server := protocol.Serve(listener, protocol.Limits{}, func(conn *protocol.Conn) protocol.Handler {
		return counter{conn}
	})
	defer server.Close()

	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		panic(err)
	}
	defer client.Close()
	fmt.Fprint(client, "COUNT a 'b c'\r\n", "*1\r\n$5\r\nCOUNT\r\n", "QUIT\r\n")
	replies, _ := io.ReadAll(client)
	fmt.Printf("%q\n", replies)
	// Output: ":2\r\n:0\r\n"
}
