package main

import (
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/peer"
	"github.com/rankd/rankd/internal/test/peer/peertest"
)

func redisRig(t *testing.T) *rig {
	t.Helper()
	peertest.RequireRedis(t)
	redis, err := findPeer(t.Context(), peer.Redis)
	if err != nil {
		t.Fatal(err)
	}
	cores, err := chooseCores()
	if err != nil {
		t.Skip(err)
	}
	r := newRig(redis, cores, minMembers)
	t.Cleanup(r.close)
	return r
}

// A benchmark that misses its members, or changes nothing, looks fast.
func TestWorkloadsMustDoWhatTheyClaim(t *testing.T) {
	r := redisRig(t)
	for _, w := range []workload{incrementRandom, incrementSkewed, addNew, raiseExisting, readRank, readScore, readTop, readDeep} {
		if s, err := w.measure(t.Context(), r); err != nil || s.cpu == 0 {
			t.Errorf("%+v: got %+v, %v", w, s, err)
		}
	}

	for _, tt := range []struct {
		effect         effect
		template, want string
	}{
		{findsMembers, "ZSCORE large other:__rand_int__", "found nothing"},
		{findsMembers, "ZREVRANGE large __rand_int__ -1", "not an integer"},
		{changesScores, "ZADD large XX GT 0 user:__rand_int__", "watched scores changed"},
		{changesScores, "ZADD large 0 user:__rand_int__ 0 other", "ZCARD"},
		{addsMembers, "ZADD large 0 user:__rand_int__", "ZCARD"},
	} {
		w := readRank
		w.effect, w.template = tt.effect, tt.template
		if _, err := w.measure(t.Context(), r); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %v, want %q", tt.template, err, tt.want)
		}
	}
}
