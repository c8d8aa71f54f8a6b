//go:build unix

package servertest

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/peer/peertest"
)

// socket is relative, since a temporary folder's path can be too long for one.
const socket = "rankd.sock"

func TestUnixSocket(t *testing.T) {
	t.Chdir(t.TempDir())
	server := start(t, rankd.Options{UnixSocket: socket, Password: password, TLS: peertest.NewCertificate(t).Server})
	if mode := must(os.Stat(socket)).Mode(); mode.Perm() != 0o600 {
		t.Errorf("the socket has mode %v", mode)
	}
	expectRefusal(t, rankd.Options{UnixSocket: socket}, "another server")
	if err := ping(t, redis.Options{Network: "unix", Addr: socket}); !redis.IsAuthError(err) {
		t.Errorf("with no password: %v", err)
	}
	if err := ping(t, redis.Options{Network: "unix", Addr: socket, Password: password}); err != nil {
		t.Error(err)
	}
	server.Close()
	if _, err := os.Lstat(socket); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the socket is left: %v", err)
	}
}

func TestStaleSocketIsReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	dead := must(net.ListenUnix("unix", &net.UnixAddr{Name: socket}))
	dead.SetUnlinkOnClose(false)
	dead.Close()
	start(t, rankd.Options{UnixSocket: socket})
	if err := ping(t, redis.Options{Network: "unix", Addr: socket}); err != nil {
		t.Error(err)
	}
}

func TestFileInTheSocketsPlaceIsKept(t *testing.T) {
	t.Chdir(t.TempDir())
	must(os.Create(socket)).Close()
	expectRefusal(t, rankd.Options{UnixSocket: socket}, "not a socket")
	if !must(os.Lstat(socket)).Mode().IsRegular() {
		t.Error("the file has been replaced")
	}
}

func TestFailedStartLeavesNoSocket(t *testing.T) {
	t.Chdir(t.TempDir())
	start(t, rankd.Options{Dir: "data"})
	expectRefusal(t, rankd.Options{Dir: "data", UnixSocket: socket}, "in use")
	if _, err := os.Lstat(socket); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the socket is left: %v", err)
	}
}
