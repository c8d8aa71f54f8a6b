package main

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/rankd/rankd/internal/test/resptest"
)

const (
	memoryLimit = 32 << 20
	outOfMemory = "-OOM command not allowed when used memory > 'maxmemory'."
)

var padding = strings.Repeat("x", 1000)

// flood pipelines so many bytes of new members into a key, and counts the refusals.
func (p *child) flood(key string, bytes int) (refused int) {
	p.t.Helper()
	commands := make([]resptest.Command, bytes/len(padding))
	for i := range commands {
		commands[i] = resptest.Command{"ZADD", key, "1", fmt.Sprint(i, padding)}
	}
	for batch := range slices.Chunk(commands, 2000) {
		for _, reply := range p.Pipeline(batch...) {
			if reply.String() == outOfMemory {
				refused++
			}
		}
	}
	return refused
}

func TestFullServerRefusesOnlyGrowth(t *testing.T) {
	p := start(t, "--ephemeral", "--maxmemory", "32mb")
	p.Prepare("SADD first ann")
	refused := p.flood("large", 2*memoryLimit)
	if live := p.Figure("used_memory_live"); refused == 0 || live < 0.95*memoryLimit || live > 1.06*memoryLimit {
		t.Fatalf("%d writes were refused, and %.0f bytes are live", refused, live)
	}
	p.Check("ZCARD large", fmt.Sprint(":", 2*memoryLimit/len(padding)-refused))

	p.Prepare("CONFIG SET maxmemory 24mb") // clear of the limit, whatever buffers come and go
	before := p.Figure("gc_cycles")
	refused = p.flood("other", memoryLimit/4)
	if cycles := p.Figure("gc_cycles") - before; cycles > float64(refused)/50 {
		t.Errorf("%d refusals took %.0f collections", refused, cycles)
	}
	p.Check("SADD first bob", outOfMemory)
	p.Check("SMEMBERS first", `["ann"]`)
	p.Prepare("ZPOPMIN large", "EXPIRE first 1000")
	p.Send("SADD first bob", "DEL large", "SADD first bob")
	p.Expect(outOfMemory)
	p.Expect(":1")
	p.Expect(":1")
}

// Leaderboard code often follows each write with an EXPIRE, which might have freed something.
func TestWritesThatFreeNothingCauseFewCollections(t *testing.T) {
	const pairs = 500
	p := start(t, "--ephemeral")
	p.flood("large", memoryLimit/2)
	p.Prepare("CONFIG SET maxmemory 8mb")
	before := p.Figure("gc_cycles")
	p.Pipeline(slices.Repeat(resptest.Lines("ZINCRBY large 1 ann", "EXPIRE large 1000"), pairs)...)
	if cycles := p.Figure("gc_cycles") - before; cycles > pairs/10 {
		t.Errorf("%d refusals took %.0f collections", pairs, cycles)
	}
}

func TestGarbageIsNoReasonToRefuse(t *testing.T) {
	p := start(t, "--ephemeral", "--maxmemory", strconv.Itoa(memoryLimit))
	p.flood("kept", memoryLimit/2)
	for range 12 {
		if refused := p.flood("passing", memoryLimit/5); refused > 0 {
			t.Fatalf("%d writes were refused", refused)
		}
		p.Prepare("DEL passing")
	}
}

func TestDataLargerThanTheLimitLoads(t *testing.T) {
	dir := t.TempDir()
	p := start(t, "--dir", dir, "--appendfsync", "everysec")
	p.flood("saved", 4e6)
	p.Prepare("SAVE")
	p.flood("logged", 4e6)
	p.shutDown()

	p = start(t, "--dir", dir, "--maxmemory", "2mb")
	p.Check("ZCARD saved", ":4000")
	p.Check("ZCARD logged", ":4000")
	p.Check("SADD more ann", outOfMemory)
	p.Prepare("CONFIG SET maxmemory 1gb", "SADD more ann")
}

func TestLimitsFollowTheCgroup(t *testing.T) {
	const gb, none = 1 << 30, math.MaxInt64
	container := memlimit.Limit(30 * gb)
	failing := func(err error) memlimit.Provider { return func() (uint64, error) { return 0, err } }
	for name, c := range map[string]struct {
		flag                 *size
		goMemLimit           string
		cgroup               memlimit.Provider
		maxMemory, softLimit int64
		warns                bool
	}{
		"by default":        {cgroup: container, maxMemory: 20 * gb, softLimit: 27 * gb},
		"flag":              {flag: new(size(gb)), cgroup: container, maxMemory: gb, softLimit: 27 * gb},
		"flag of 0":         {flag: new(size(0)), cgroup: container, softLimit: 27 * gb},
		"flag too high":     {flag: new(size(40 * gb)), cgroup: container, maxMemory: 40 * gb, softLimit: 27 * gb, warns: true},
		"GOMEMLIMIT":        {goMemLimit: "off", cgroup: container, maxMemory: 20 * gb, softLimit: none},
		"no limit":          {cgroup: failing(memlimit.ErrNoLimit), softLimit: none},
		"no cgroups":        {flag: new(size(gb)), cgroup: failing(memlimit.ErrCgroupsNotSupported), maxMemory: gb, softLimit: none},
		"unreadable cgroup": {cgroup: failing(errors.New("denied")), softLimit: none, warns: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("GOMEMLIMIT", c.goMemLimit)
			defer debug.SetMemoryLimit(debug.SetMemoryLimit(none))
			var log strings.Builder
			maxMemory := limitMemory(c.flag, c.cgroup, slog.New(slog.NewTextHandler(&log, nil)))
			softLimit := debug.SetMemoryLimit(-1)
			if maxMemory != c.maxMemory || softLimit != c.softLimit || strings.Contains(log.String(), "WARN") != c.warns {
				t.Errorf("maxmemory is %d and the soft limit %d, want %d and %d\n%s", maxMemory, softLimit, c.maxMemory, c.softLimit, &log)
			}
		})
	}
}
