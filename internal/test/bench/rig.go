package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/test/peer"
)

// fullSize is the number of members at which counts are quoted.
const fullSize = 1_000_000

// cores says which processor each side is pinned to.
type cores struct{ server, client int }

// A rig holds one contender's servers for one round. A loaded server is kept
// for the next row that wants the same data, until a row writes to it.
type rig struct {
	contender
	cores   cores
	members int     // in a large set
	scale   float64 // of counts, against a full-size run
	servers map[serverKey]*server
	results map[resultKey]any // see once
}

type resultKey struct {
	name    string
	members int
}

// once takes a measurement that several rows of a round report on.
func once[T any](ctx context.Context, r *rig, name string, measure func(context.Context, *rig) (T, error)) (T, error) {
	key := resultKey{name, r.members}
	if result, found := r.results[key].(T); found {
		return result, nil
	}
	result, err := measure(ctx, r)
	r.results[key] = result
	return result, err
}

type serverKey struct {
	dataset string
	files   persistence
	tls     bool
	members int
}

// access is what a row does to its dataset.
type access bool

const (
	reading access = false
	writing access = true
)

func newRig(c contender, cores cores, members int) *rig {
	return &rig{c, cores, members, float64(members) / fullSize, map[serverKey]*server{}, map[resultKey]any{}}
}

// scaled returns the count that stands for n in a run of this size.
func (r *rig) scaled(n int) int { return int(float64(n) * r.scale) }

// grown returns a view of r with larger sets and the same counts of commands.
func (r *rig) grown(times int) *rig { return r.sized(r.members * times) }

// sized returns a view of r whose datasets have so many members.
func (r *rig) sized(members int) *rig {
	view := *r
	view.members = members
	return &view
}

// serve returns a running server that holds d as it was loaded. Any other
// server of the rig is suspended.
func (r *rig) serve(ctx context.Context, d dataset, a access) (*server, error) {
	if err := r.rest(); err != nil {
		return nil, err
	}
	key := serverKey{d.name, d.files, d.tls, r.members}
	if s, ok := r.servers[key]; ok {
		s.written = a == writing
		return s, resume(s.PID())
	}
	s, err := r.start(d)
	if err != nil {
		return nil, err
	}
	s.written = a == writing
	r.servers[key] = s
	if err := d.load(ctx, s, r.members); err != nil {
		return nil, fmt.Errorf("load %s: %w", d.name, err)
	}
	return s, nil
}

func (r *rig) start(d dataset) (*server, error) {
	if d.files != noFiles {
		if err := requireDisk(os.TempDir()); err != nil {
			return nil, err
		}
	}
	process, err := r.launch(r.pinned(d.files), d.tls)
	if err != nil {
		return nil, err
	}
	return withClient(process), nil
}

// pinned returns the command line of a server on its core.
func (r *rig) pinned(p persistence) []string {
	return slices.Concat([]string{"taskset", "--cpu-list", strconv.Itoa(r.cores.server)}, r.serving(p))
}

func withClient(process *peer.Server) *server {
	client := redis.NewClient(&redis.Options{
		Dialer:      func(context.Context, string, string) (net.Conn, error) { return process.Dial() },
		Protocol:    2, // as redis-benchmark speaks
		ReadTimeout: 5 * time.Minute,
		MaxRetries:  -1, // none
	})
	return &server{Server: process, client: client}
}

// rest frees the server core. It stops the servers whose data has changed, and
// suspends the others so that their background work delays no one else.
func (r *rig) rest() (err error) {
	for key, s := range r.servers {
		if s.written {
			delete(r.servers, key)
			s.close()
		} else {
			err = errors.Join(err, suspend(s.PID()))
		}
	}
	return err
}

func (r *rig) close() {
	for _, s := range r.servers {
		s.close()
	}
}
