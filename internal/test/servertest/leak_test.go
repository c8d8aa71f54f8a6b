package servertest

import (
	"net"
	"net/http"
	"runtime/pprof"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/resptest"
)

// closeWhileBusy closes a server with each kind of goroutine under way. It keeps no
// reference to the server, which would hide a leak from the profile.
func closeWhileBusy(t *testing.T) {
	server := must(rankd.Start(rankd.Options{Dir: t.TempDir(), HTTP: true, Password: password}))
	defer func() { check(t, server.Close()) }()
	for _, lines := range [][]string{
		{"SUBSCRIBE news"},
		{"CLIENT TRACKING ON BCAST"},
		{"PING", "BZPOPMIN nothing 0"},
		{"ZADD key 1 ann", "ZRANDMEMBER key -9999999999"},
		{"BGSAVE"},
	} {
		client := open(t, server, "AUTH "+password)
		client.Prepare(lines[0])
		check(t, client.Conn.Send(resptest.Lines(lines[1:]...)...))
	}
	for _, addr := range []string{server.Addr(), server.HTTPAddr()} {
		silent := must(net.Dial("tcp", addr))
		t.Cleanup(func() { silent.Close() })
	}
	httpStatus(t, server, http.MethodGet, password)
	check(t, server.Reload())
}

func TestClosedServerLeaksNoGoroutine(t *testing.T) {
	// The profile finds goroutines that nothing can wake; goleak adds those on timers and sockets.
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	closeWhileBusy(t)

	leaks := pprof.Lookup("goroutineleak")
	var stacks strings.Builder
	check(t, leaks.WriteTo(&stacks, 1)) // which runs the collection that finds them
	if leaks.Count() > 0 {
		t.Error(stacks.String())
	}
}
