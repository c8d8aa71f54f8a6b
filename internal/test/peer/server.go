package peer

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

const (
	loopback     = "127.0.0.1"
	startTimeout = time.Minute
	pollInterval = 500 * time.Microsecond // fine enough to time a start by

	// Another process can take a free port before the server binds it.
	startAttempts = 3
)

var errExited = errors.New("exited before it answered")

// A Server is a running program that speaks RESP.
type Server struct {
	cmd    *exec.Cmd
	addr   string
	tls    *tls.Config  // the clients', if it speaks TLS
	output bytes.Buffer // safe to read once exited is closed
	exited chan struct{}
}

// Start runs a command line, with "--port N" appended for a free port, in a new
// temporary directory, and waits until it answers PING. On Linux the server
// dies with this process even if Stop is never called.
func Start(command ...string) (*Server, error) { return StartTLS(nil, "--port", command...) }

// StartTLS is Start for a server that takes its port by portFlag, and speaks TLS there
// to a client with config, unless that is nil.
func StartTLS(config *tls.Config, portFlag string, command ...string) (s *Server, err error) {
	for range startAttempts {
		if s, err = start(config, append(slices.Clip(command), portFlag)); !errors.Is(err, errExited) {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", strings.Join(command, " "), err)
	}
	return s, nil
}

func start(config *tls.Config, command []string) (*Server, error) {
	addr, port, err := FreeAddr()
	if err != nil {
		return nil, err
	}
	return StartTLSAt(config, addr, slices.Concat(command, []string{port})...)
}

// StartAt is Start for a command line that names its own port, that of addr.
func StartAt(addr string, command ...string) (*Server, error) {
	return StartTLSAt(nil, addr, command...)
}

// StartTLSAt is StartAt for a server that speaks TLS to a client with config, unless that is nil.
func StartTLSAt(config *tls.Config, addr string, command ...string) (*Server, error) {
	dir, err := os.MkdirTemp("", "rankd-peer-")
	if err != nil {
		return nil, err
	}
	s := &Server{addr: addr, tls: config}
	if err := s.launch(dir, command); err != nil {
		return nil, err
	}
	return s, nil
}

// launch runs a command line in dir and waits until it answers. If it fails,
// the server is stopped.
func (s *Server) launch(dir string, command []string) error {
	s.cmd, s.exited = exec.Command(command[0], command[1:]...), make(chan struct{})
	s.cmd.Dir = dir
	s.cmd.Stdout, s.cmd.Stderr = &s.output, &s.output
	s.cmd.WaitDelay = time.Second // a forked child may keep the output open
	dieWithParent(s.cmd)

	started := make(chan error)
	go s.run(started)
	if err := <-started; err != nil {
		return errors.Join(err, s.Stop())
	}
	if err := s.awaitReady(); err != nil {
		err = errors.Join(err, s.Stop())
		return fmt.Errorf("%w\n%s", err, &s.output)
	}
	return nil
}

// run holds its thread for the life of the process: the parent whose death
// Linux signals is the thread that forked.
func (s *Server) run(started chan<- error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(s.exited)

	err := s.cmd.Start()
	started <- err
	if err == nil {
		_ = s.cmd.Wait() // being killed is the usual end
	}
}

func (s *Server) awaitReady() error {
	deadline := time.Now().Add(startTimeout)
	for !s.answersPing(deadline) {
		if time.Now().After(deadline) {
			return fmt.Errorf("no answer to PING within %v", startTimeout)
		}
		select {
		case <-s.exited:
			return fmt.Errorf("%w (%v)", errExited, s.cmd.ProcessState)
		case <-time.After(pollInterval):
		}
	}
	return nil
}

// Addr returns the host and port that the server listens on.
func (s *Server) Addr() string { return s.addr }

// Dial connects to the server.
func (s *Server) Dial() (net.Conn, error) {
	conn, err := net.DialTimeout("tcp", s.addr, startTimeout)
	if err != nil || s.tls == nil {
		return conn, err
	}
	return tls.Client(conn, s.tls), nil
}

// PID returns the server's process id.
func (s *Server) PID() int { return s.cmd.Process.Pid }

// Signal sends the server a signal.
func (s *Server) Signal(signal os.Signal) error { return s.cmd.Process.Signal(signal) }

// Dir returns the server's working directory.
func (s *Server) Dir() string { return s.cmd.Dir }

// Wait waits for the server to exit, and returns an error unless it did so with success.
func (s *Server) Wait() error {
	select {
	case <-s.exited:
	case <-time.After(startTimeout):
		return fmt.Errorf("still running after %v", startTimeout)
	}
	if !s.cmd.ProcessState.Success() {
		return errors.New(s.cmd.ProcessState.String())
	}
	return nil
}

// Output returns what the server has printed. Call it only after Stop.
func (s *Server) Output() string { return s.output.String() }

// Restart kills the server and runs it again, with the same directory and port.
// It returns the time from the start of the new process to its first answer.
func (s *Server) Restart() (time.Duration, error) {
	s.Kill()
	start := time.Now()
	err := s.launch(s.cmd.Dir, s.cmd.Args)
	return time.Since(start), err
}

// Stop kills the server, waits for it to exit and removes its directory.
// It can be called more than once.
func (s *Server) Stop() error {
	s.Kill()
	return os.RemoveAll(s.cmd.Dir)
}

// Kill kills the server and waits for it to exit. Its directory stays.
func (s *Server) Kill() {
	if s.cmd.Process != nil {
		_ = s.cmd.Process.Kill() // fails only if the process has already exited
	}
	<-s.exited
}

// FreeAddr returns a loopback address that was free a moment ago, and its port.
func FreeAddr() (addr, port string, err error) {
	l, err := net.Listen("tcp", net.JoinHostPort(loopback, "0"))
	if err != nil {
		return "", "", err
	}
	defer l.Close()
	_, port, err = net.SplitHostPort(l.Addr().String())
	return l.Addr().String(), port, err
}

// answersPing takes a demand for a password as an answer, but not the error of
// a server that is still loading its data.
func (s *Server) answersPing(deadline time.Time) bool {
	conn, err := s.Dial()
	if err != nil {
		return false
	}
	defer conn.Close()
	if err := conn.SetDeadline(deadline); err != nil {
		return false
	}
	if _, err := io.WriteString(conn, "*1\r\n$4\r\nPING\r\n"); err != nil {
		return false
	}
	reply, _ := bufio.NewReader(conn).ReadString('\n')
	return reply == "+PONG\r\n" || strings.HasPrefix(reply, "-NOAUTH")
}
