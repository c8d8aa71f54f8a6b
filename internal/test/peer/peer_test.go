package peer

import (
	"errors"
	"io/fs"
	"log"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/redcon"
)

// TestMain lets the test binary stand in for a server, so that these tests
// need no peer installed.
func TestMain(m *testing.M) {
	if slices.Contains(os.Args, "serve") {
		addr := net.JoinHostPort(loopback, os.Args[len(os.Args)-1])
		pong := func(conn redcon.Conn, _ redcon.Command) { conn.WriteString("PONG") }
		log.Fatal(redcon.ListenAndServe(addr, pong, nil, nil))
	}
	if slices.Contains(os.Args, "refuse") {
		log.Fatal("bad configuration")
	}
	m.Run()
}

func self(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFindSaysHowToInstall(t *testing.T) {
	tools := t.TempDir()
	t.Setenv("RANKD_TOOLS", tools)
	_, err := Find(Valkey, "valkey-server")
	if !errors.Is(err, ErrNotInstalled) || !strings.Contains(err.Error(), tools) {
		t.Errorf("got %v, want ErrNotInstalled for a path under %s", err, tools)
	}
}

func TestStopLeavesNothingBehind(t *testing.T) {
	s, err := Start(self(t), "serve")
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if err := s.Stop(); err != nil {
			t.Fatal(err)
		}
	}
	if s.cmd.ProcessState == nil {
		t.Error("the process is still running")
	}
	if _, err := os.Stat(s.cmd.Dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the directory is still there: %v", err)
	}
}

func TestRestartKeepsTheFilesAndTheAddress(t *testing.T) {
	s, err := Start(self(t), "serve")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Stop(); err != nil {
			t.Error(err)
		}
	})
	first, addr, file := s.cmd, s.Addr(), filepath.Join(s.cmd.Dir, "data")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}

	if _, err := s.Restart(); err != nil {
		t.Fatal(err)
	}
	if first.ProcessState == nil {
		t.Error("the first process is still running")
	}
	if s.cmd.Dir != first.Dir || s.Addr() != addr {
		t.Errorf("moved from %s in %s to %s in %s", addr, first.Dir, s.Addr(), s.cmd.Dir)
	}
	if _, err := os.Stat(file); err != nil {
		t.Error(err)
	}
}

func TestStartReportsWhyTheServerExited(t *testing.T) {
	_, err := Start(self(t), "refuse")
	if !errors.Is(err, errExited) || !strings.Contains(err.Error(), "bad configuration") {
		t.Errorf("got %v, want the server's own complaint", err)
	}
}
