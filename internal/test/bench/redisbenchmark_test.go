package main

import "testing"

func TestParseRedisBenchmark(t *testing.T) {
	const header = `"test","rps","p50_latency_ms","p99_latency_ms"` + "\n"
	got, err := parseRedisBenchmark([]byte(header + `"ZSCORE large user:__rand_int__","1024.50","0.751","2.000"` + "\n"))
	if want := (sample{value: 1024.5, p99: 0.002}); got != want || err != nil {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	for _, out := range []string{"", header, "test,rps\nPING,1\n"} {
		if got, err := parseRedisBenchmark([]byte(out)); err == nil {
			t.Errorf("%q gave %+v, want an error", out, got)
		}
	}
}
