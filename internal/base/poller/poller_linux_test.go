package poller

import (
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"golang.org/x/net/nettest"
	"golang.org/x/sys/unix"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T) *Poller {
	p := must(New())
	t.Cleanup(p.Close)
	return p
}

// connect returns the two ends of a connection, the first of them adopted.
func connect(t *testing.T, p *Poller, network string) (*Socket, net.Conn) {
	l := must(nettest.NewLocalListener(network))
	defer l.Close()
	far := must(net.Dial(network, l.Addr().String()))
	near := p.Adopt(must(l.Accept())).(*Socket)
	t.Cleanup(func() { near.Close(); far.Close() })
	return near, far
}

func TestSocketIsAConn(t *testing.T) {
	p := start(t)
	for _, network := range []string{"tcp", "unix"} {
		t.Run(network, func(t *testing.T) {
			if testing.Short() {
				t.Skip("waits for real deadlines")
			}
			nettest.TestConn(t, func() (_, _ net.Conn, stop func(), _ error) {
				near, far := connect(t, p, network)
				far = p.Adopt(far)
				return near, far, func() { near.Close(); far.Close() }, nil
			})
		})
	}
}

// All of it is there before the first read, so there is no second event.
func TestShortReadLosesNothing(t *testing.T) {
	for name, afterwards := range map[string]func(*net.TCPConn){
		"the end": func(*net.TCPConn) {},
		"what follows an urgent byte": func(far *net.TCPConn) {
			_ = Raw(far).Control(func(fd uintptr) { _ = unix.Send(int(fd), []byte("!"), unix.MSG_OOB) })
		},
	} {
		near, far := connect(t, start(t), "tcp")
		must(io.WriteString(far, "one "))
		afterwards(far.(*net.TCPConn))
		must(io.WriteString(far, "two"))
		far.Close()
		_ = near.SetReadDeadline(time.Now().Add(time.Minute))
		if got, err := io.ReadAll(near); string(got) != "one two" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestParkedSocketResumes(t *testing.T) {
	for name, disturb := range map[string]func(near, far net.Conn){
		"input":      func(_, far net.Conn) { must(io.WriteString(far, "x")) },
		"hanging up": func(_, far net.Conn) { far.Close() },
		"closing":    func(near, _ net.Conn) { near.Close() },
		"a deadline": func(near, _ net.Conn) { _ = near.SetReadDeadline(time.Unix(1, 0)) },
	} {
		near, far := connect(t, start(t), "tcp")
		resumed := make(chan struct{})
		if !near.Park(func() { close(resumed) }) {
			t.Fatalf("%s: a quiet socket was not parked", name)
		}
		disturb(near, far)
		<-resumed
		if near.Park(func() {}) {
			t.Errorf("%s: it was parked again", name)
		}
	}
}

func TestTasksThatBlockHoldUpNoOthers(t *testing.T) {
	var w workers
	defer w.stop()
	defer time.AfterFunc(time.Minute, func() { panic(t.Name() + ": a task waits for another") }).Stop()
	var started sync.WaitGroup
	started.Add(2 * maxIdle)
	for range 2 * maxIdle {
		w.run(func() {
			started.Done()
			started.Wait()
		})
	}
	started.Wait()
}

// Asking epoll for room has it report the end of the input again, which is no reason to write.
func TestWriterSleepsAfterTheInputHasEnded(t *testing.T) {
	for _, network := range []string{"tcp", "unix"} {
		near, far := connect(t, start(t), network)
		_ = far.(interface{ CloseWrite() error }).CloseWrite()
		must(io.ReadAll(near))
		piece := make([]byte, 1<<20)
		var err error
		for err == nil { // until the buffers have stopped growing
			_ = near.SetWriteDeadline(time.Now().Add(50 * time.Millisecond))
			_, err = near.Write(piece)
		}
		const fewWakeUps = 10
		wakeUps := 0
		_ = near.SetWriteDeadline(time.Now().Add(50 * time.Millisecond))
		for wakeUps <= fewWakeUps && near.awaitRoom() == nil {
			near.WriteNow(piece)
			wakeUps++
		}
		if wakeUps > fewWakeUps {
			t.Errorf("%s: a writer keeps waking, though the peer reads nothing", network)
		}

		_ = near.SetWriteDeadline(time.Now().Add(time.Minute))
		time.AfterFunc(10*time.Millisecond, func() { far.Close() })
		for err = nil; err == nil; {
			_, err = near.Write(piece)
		}
		if errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("%s: a writer slept on after the peer had closed", network)
		}
	}
}
