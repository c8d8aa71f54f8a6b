package peertest

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Postgres starts an empty PostgreSQL, and stops it when the test ends. It listens
// only on a socket in a private directory. The result is a connection string for
// its superuser, to which " dbname=NAME" may be added. It skips as [Require] does.
func Postgres(t testing.TB) (dsn string) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("starting PostgreSQL: %v", err)
		}
	}
	// Debian keeps the server's programs off PATH.
	out, err := exec.Command(Program(t, "pg_config"), "--bindir").Output()
	Require(t, err)
	bin := strings.TrimSpace(string(out))
	initdb := exec.Command(Program(t, filepath.Join(bin, "initdb")),
		"--pgdata=data", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")

	// t.TempDir is closed to other users, and can be too long for a socket's path.
	dir, err := os.MkdirTemp("", "rankd-postgres-")
	check(err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	server := exec.Command(Program(t, filepath.Join(bin, "postgres")),
		"-D", "data", "-k", dir, "-p", "5432", "--listen_addresses=", "--fsync=off")
	initdb.Dir, server.Dir = dir, dir
	check(confine(initdb))
	check(confine(server))

	if out, err := initdb.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	log, err := server.StderrPipe()
	check(err)
	check(server.Start())
	t.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt) // fails only if it has exited, which Wait reports
		if err := server.Wait(); err != nil {
			t.Errorf("stopping PostgreSQL: %v", err)
		}
	})
	check(awaitLine(log, "ready to accept connections"))
	return fmt.Sprintf("host='%s' port=5432 user=postgres dbname=postgres sslmode=disable", dir)
}

// awaitLine reads a log until a line has the text, and then discards the rest, so
// that its writer never blocks.
func awaitLine(log io.Reader, text string) error {
	var seen []string
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if strings.Contains(lines.Text(), text) {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return nil
		}
		seen = append(seen, lines.Text())
	}
	return fmt.Errorf("its log ended early:\n%s", strings.Join(seen, "\n"))
}
