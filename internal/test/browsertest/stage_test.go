//go:build !race

package browsertest

import (
	"encoding/json"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rankd/rankd"
)

// newStage returns the handler through which the scripts control servers:
//
//	POST /start?password=&now=  starts one, and answers its addresses
//	POST /time?server=&now=     sets the clock of the one at an HTTP address
//
// Times are in RFC 3339. The servers stop when the test ends.
func newStage(t *testing.T) http.Handler {
	var clockSetters sync.Map // func(time.Time) by HTTP address
	mux := http.NewServeMux()
	handle := func(pattern string, act func(r *http.Request, now time.Time) (any, error)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var answer any
			now, err := time.Parse(time.RFC3339, r.FormValue("now"))
			if err == nil {
				answer, err = act(r, now)
			}
			if err == nil {
				err = json.NewEncoder(w).Encode(answer)
			}
			if err != nil {
				t.Errorf("%s: %v", r.URL, err)
			}
		})
	}

	handle("POST /start", func(r *http.Request, now time.Time) (any, error) {
		var clock atomic.Pointer[time.Time]
		clock.Store(&now)
		server, err := rankd.Start(rankd.Options{
			HTTP:       true,
			Password:   r.FormValue("password"),
			ExactClock: true,
			Clock:      func() time.Time { return *clock.Load() },
		})
		if err != nil {
			return nil, err
		}
		t.Cleanup(func() { _ = server.Close() })
		clockSetters.Store(server.HTTPAddr(), func(now time.Time) { clock.Store(&now) })
		return map[string]string{"resp": server.Addr(), "http": server.HTTPAddr()}, nil
	})
	handle("POST /time", func(r *http.Request, now time.Time) (any, error) {
		set, _ := clockSetters.Load(r.FormValue("server"))
		set.(func(time.Time))(now)
		return nil, nil
	})
	return mux
}
