package main

import (
	"fmt"

	"github.com/rankd/rankd/internal/test/resptest"
)

// A server is how to reach the rankd under test.
type server struct{ addr, password string }

// A client is an authenticated connection in RESP3.
type client struct{ *resptest.Conn }

// connect lends use a new client.
func (s server) connect(use func(client) error) error {
	conn, err := resptest.Dial(s.addr, resptest.RESP2)
	if err != nil {
		return err
	}
	defer conn.Close()
	c := client{conn}
	if _, err := c.do(resptest.Command{"HELLO", "3", "AUTH", "default", s.password}); err != nil {
		return err
	}
	return use(c)
}

// do runs commands on a connection of their own.
func (s server) do(commands ...resptest.Command) error {
	return s.connect(func(c client) error {
		_, err := c.do(commands...)
		return err
	})
}

// do sends a pipeline, and returns its last reply. It passes over pushed messages,
// and fails on an error reply.
func (c client) do(commands ...resptest.Command) (last resptest.Reply, err error) {
	if err := c.Send(commands...); err != nil {
		return last, err
	}
	for len(commands) > 0 {
		if last, err = c.Receive(); err == nil {
			err = errorIn(last)
		}
		if err != nil {
			return last, fmt.Errorf("%.100s: %w", commands[0], err)
		}
		if last.Type != resptest.Push {
			commands = commands[1:]
		}
	}
	return last, nil
}

// errorIn looks inside aggregates too, where EXEC puts its errors.
func errorIn(reply resptest.Reply) error {
	if reply.Type == resptest.Error {
		return fmt.Errorf("the server replied %s", reply.Text)
	}
	for _, element := range reply.Elems {
		if err := errorIn(element); err != nil {
			return err
		}
	}
	return nil
}
