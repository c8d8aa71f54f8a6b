package command

import "github.com/rankd/rankd/protocol"

// A Local runs commands with no connection. Its blocking commands do not wait.
type Local struct{ client *Client }

// NewLocal returns a client for use by one goroutine. Close must follow.
func (s *Server) NewLocal() *Local {
	return &Local{s.newClient(s.hub.OpenLocal(), new(protocol.Writer))}
}

// Do runs commands and returns their replies, which are valid until the next call.
// If their writes cannot be made durable it returns nil.
func (l *Local) Do(batch []protocol.Command) []byte {
	l.client.reply.Reset()
	for len(batch) > 0 {
		batch = batch[l.client.Handle(batch):]
	}
	if l.client.Settle() != nil {
		return nil
	}
	return l.client.reply.Bytes()
}

// Close ends the client's session.
func (l *Local) Close() { l.client.Close() }
