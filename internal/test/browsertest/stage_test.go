//go:build !race

package browsertest

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/disktest"
	"github.com/rankd/rankd/internal/test/failover"
)

// newStage returns the handler through which the scripts control servers. All but the first
// take a server by its HTTP address.
//
//	POST /start?now=&password=&files=&nodes=  starts one or a set's nodes, and lists their addresses
//	POST /time?server=&now=                   sets its clock, in RFC 3339
//	POST /password?server=&password=          changes its password
//	POST /disk?server=&full=                  fills or frees its disk
//	POST /restart?server=                     stops it, and starts it at the same addresses
//
// The servers stop when the test ends.
func newStage(t *testing.T) http.Handler {
	var servers sync.Map // *server by HTTP address
	mux := http.NewServeMux()
	mux.HandleFunc("POST /start", func(w http.ResponseWriter, r *http.Request) {
		count, err := strconv.Atoi(r.FormValue("nodes"))
		var peers []string
		for range count {
			peers = append(peers, failover.FreeAddr(t))
		}
		var started []map[string]string
		for _, addr := range peers {
			s := newServer(t, r, addr, peers)
			err = errors.Join(err, s.setTime(r), s.writePassword(r), s.start())
			servers.Store(s.httpAddr, s)
			started = append(started, map[string]string{"resp": addr, "http": s.httpAddr})
		}
		answer(t, w, started, err)
	})
	for path, act := range map[string]func(*server, *http.Request) error{
		"time": (*server).setTime, "password": (*server).changePassword, "disk": (*server).setDisk, "restart": (*server).restart,
	} {
		mux.HandleFunc("POST /"+path, func(w http.ResponseWriter, r *http.Request) {
			s, _ := servers.Load(r.FormValue("server"))
			answer(t, w, nil, act(s.(*server), r))
		})
	}
	return mux
}

func answer(t *testing.T, w http.ResponseWriter, body any, err error) {
	if err := errors.Join(err, json.NewEncoder(w).Encode(body)); err != nil {
		t.Error(err)
	}
}

type server struct {
	*rankd.Server
	t        *testing.T
	options  rankd.Options
	httpAddr string
	now      atomic.Pointer[time.Time]
	disk     disktest.Disk
}

func newServer(t *testing.T, r *http.Request, addr string, peers []string) *server {
	port := func(addr string) int { return int(netip.MustParseAddrPort(addr).Port()) }
	s := &server{t: t, httpAddr: failover.FreeAddr(t)}
	s.options = rankd.Options{Port: port(addr), HTTPPort: port(s.httpAddr), ExactClock: true, Clock: func() time.Time { return *s.now.Load() }}
	if r.FormValue("password") != "" {
		s.options.PasswordFile = filepath.Join(t.TempDir(), "password")
	}
	if r.FormValue("files") == "true" {
		s.options.Dir, s.options.FS = t.TempDir(), &s.disk
	}
	if len(peers) > 1 {
		s.options.Peers, s.options.Advertise = peers, addr
	}
	return s
}

func (s *server) start() error {
	started, err := rankd.Start(s.options)
	if err == nil {
		s.Server = started
		s.t.Cleanup(func() { _ = started.Close() })
	}
	return err
}

func (s *server) restart(*http.Request) error { return errors.Join(s.Close(), s.start()) }

func (s *server) setTime(r *http.Request) error {
	now, err := time.Parse(time.RFC3339, r.FormValue("now"))
	s.now.Store(&now)
	return err
}

func (s *server) writePassword(r *http.Request) error {
	if s.options.PasswordFile == "" {
		return nil
	}
	return os.WriteFile(s.options.PasswordFile, []byte(r.FormValue("password")), 0o600)
}

func (s *server) changePassword(r *http.Request) error {
	return errors.Join(s.writePassword(r), s.Reload())
}

func (s *server) setDisk(r *http.Request) error {
	s.disk.IsFull.Store(r.FormValue("full") == "true")
	return nil
}
