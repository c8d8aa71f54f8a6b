package protocol

import "sync/atomic"

// A parker is a socket that needs no goroutine to wait for input, as those of package poller are.
type parker interface {
	Park(resume func()) (isParked bool)
	ReadOnce([]byte) (int, error)
	OthersReady() bool
	Requeue(resume func())
}

// A Previewer is a [Handler] that would like to see a short batch early, if other connections have
// input too. Those are then read, and previewed, before it runs. Preview must keep none of the bytes.
type Previewer interface {
	Preview(batch []Command) (isWorthWaiting bool)
}

// maxPreview is the longest batch that is previewed. A longer one has company enough.
const maxPreview = 2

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

// preview reports true if the batch has been put behind the other ready connections. This one
// then belongs to whoever resumes it.
func (c *Conn) preview() (isRequeued bool) {
	commands := c.work.batch.commands
	if c.parked == nil || len(commands) == 0 || len(commands) > maxPreview || !c.parked.OthersReady() {
		return false
	}
	handler, isPreviewer := c.handler.(Previewer)
	isRequeued = isPreviewer && handler.Preview(commands)
	if isRequeued {
		c.parked.Requeue(c.parked.resume)
	}
	return isRequeued
}
