package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/rankd/rankd/internal/test/peer"
)

// randInt is what redis-benchmark replaces with a random number of 12 digits.
const randInt = "__rand_int__"

// redisBenchmark sends a command n times, with each randInt in it below limit.
// The sample has the commands per second and the p99. The first error reply
// ends redis-benchmark, and so fails the run. options override the usual ones.
func redisBenchmark(ctx context.Context, addr, options, command string, n, pipeline, limit int) (sample, error) {
	program, err := peer.Find(peer.Redis, "redis-benchmark")
	if err != nil {
		return sample{}, err
	}
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return sample{}, err
	}
	args := fmt.Sprintf("-h %s -p %s -c %d -n %d -P %d -r %d --seed %d --csv %s %s",
		host, port, connections, n, pipeline, limit, commandSeed, options, command)
	cmd := exec.CommandContext(ctx, program, strings.Fields(args)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return sample{}, fmt.Errorf("redis-benchmark %s: %w\n%s", args, err, &stderr)
	}
	return parseRedisBenchmark(out)
}

func parseRedisBenchmark(out []byte) (sample, error) {
	records, err := csv.NewReader(bytes.NewReader(out)).ReadAll()
	if err != nil || len(records) != 2 {
		return sample{}, fmt.Errorf("redis-benchmark printed %q, not a header and one result", out)
	}
	column := func(name string) (float64, error) {
		i := slices.Index(records[0], name)
		if i < 0 {
			return 0, fmt.Errorf("redis-benchmark printed no %s", name)
		}
		return strconv.ParseFloat(records[1][i], 64)
	}
	rate, rateErr := column("rps")
	p99, p99Err := column("p99_latency_ms")
	return sample{value: rate, p99: p99 / 1000}, errors.Join(rateErr, p99Err)
}
