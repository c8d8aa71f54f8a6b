package protocol

import "sync/atomic"

// A parker is a socket that needs no goroutine to wait for input, as those of package poller are.
type parker interface {
	Park(resume func()) (isParked bool)
	ReadOnce([]byte) (int, error)
}

// parking is how a connection uses its parker.
type parking struct {
	parker
	received *atomic.Int64
	resume   func() // bound once, to spare an allocation
}

func (p *parking) Read(room []byte) (int, error) {
	n, err := p.ReadOnce(room)
	p.received.Add(int64(n))
	return n, err
}

// park reports true if there is nothing to read. The connection then belongs to whoever resumes it.
func (c *Conn) park() (isParked bool) {
	if len(c.input.unread()) > 0 {
		c.input.recycle(c.framer.announced)
	} else {
		c.input.release()
	}
	c.noteInputSize()
	return c.parked.Park(c.parked.resume)
}
