package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/resptest"
)

// asProgram is set in the environment to make the test binary be rankd itself.
const asProgram = "RUN_AS_RANKD"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) == "" {
		os.Exit(m.Run())
	}
	go func() { // a test that panics or times out leaves no server behind
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(3)
	}()
	main()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// program returns a command that runs rankd in the present directory, with no
// settings from the environment but a free port. It is killed when ctx ends.
func program(ctx context.Context, t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a process")
	}
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Env = []string{asProgram + "=1", "RANKD_PORT=0", "GORACE=atexit_sleep_ms=0 halt_on_error=1", "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	_, err = cmd.StdinPipe()
	must(t, err)
	return cmd
}

// run runs rankd to its end, requires an exit status, and returns what it printed.
func run(t *testing.T, status int, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), resptest.Patience)
	defer cancel()
	cmd := program(ctx, t, args...)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("rankd %v: %v, want status %d\n%s", args, err, status, output)
	}
	return string(output)
}

func expectMention(t *testing.T, output string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			t.Fatalf("no mention of %q in:\n%s", phrase, output)
		}
	}
}

// A child is a rankd that serves, and a client of it.
type child struct {
	*resptest.Client
	t    *testing.T
	addr string
	cmd  *exec.Cmd
	log  *bufio.Reader

	startLog string // up to the line that says it is ready
}

// start runs rankd until it is ready for clients. It ends with the test, if not before.
func start(t *testing.T, args ...string) *child {
	t.Helper()
	return launch(t, program(t.Context(), t, args...))
}

func launch(t *testing.T, cmd *exec.Cmd) *child {
	t.Helper()
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })

	p := &child{t: t, cmd: cmd, log: bufio.NewReader(stderr)}
	for p.addr == "" {
		line, err := p.log.ReadString('\n')
		p.startLog += line
		if err != nil {
			t.Fatalf("rankd %v did not start:\n%s", cmd.Args[1:], p.startLog)
		}
		_, p.addr, _ = strings.Cut(strings.TrimSpace(line), "ready addr=")
	}
	p.Client = resptest.Open(t, p.addr, resptest.RESP2)
	return p
}

// awaitLog reads the log up to a line that has the phrase.
func (p *child) awaitLog(phrase string) {
	p.t.Helper()
	for line := ""; !strings.Contains(line, phrase); {
		var err error
		line, err = p.log.ReadString('\n')
		must(p.t, err)
	}
}

// wait returns the rest of the log once the process has ended, and how it did.
func (p *child) wait() (log string, err error) {
	rest, _ := io.ReadAll(p.log)
	return string(rest), p.cmd.Wait()
}

func (p *child) expectCleanExit() {
	p.t.Helper()
	if log, err := p.wait(); err != nil || !strings.Contains(log, "stopped") {
		p.t.Fatalf("rankd ended with %v:\n%s", err, log)
	}
}

func (p *child) shutDown() {
	p.t.Helper()
	p.Send("SHUTDOWN")
	p.expectCleanExit()
}
