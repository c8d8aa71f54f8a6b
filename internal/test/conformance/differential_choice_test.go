package conformance

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rankd/rankd/internal/test/resptest"
)

// sample runs a command that picks at random. The servers must pick as many,
// and rankd from what is there, without repeats unless the count is negative.
func (d *duel) sample(command resptest.Command) {
	d.history = append(d.history, command)
	population := d.population(command)
	got, want := d.rankd.Do(command...), d.redis.Do(command...)
	d.require(command, shape(got), shape(want))
	if d.diverged || want.Type == resptest.Error {
		return
	}
	width := 1
	if slices.Contains(command, "WITHSCORES") || slices.Contains(command, "WITHVALUES") {
		width = 2
	}
	mayRepeat := len(command) > 2 && strings.HasPrefix(command[2], "-")
	for pick := range slices.Chunk(unsignedZero(got).Strings(), width) {
		if score, ok := population[pick[0]]; !ok || width == 2 && pick[1] != score {
			d.require(command, fmt.Sprintf("picked %q", pick), "no such pick is left")
		}
		if !mayRepeat {
			delete(population, pick[0])
		}
	}
	// Have Redis lose the members that rankd lost. If none is left, it has.
	if command.Name() == "SPOP" && len(population) > 0 && len(got.Strings()) > 0 {
		d.redis.Pipeline(
			append(resptest.Command{"SADD", command[1]}, want.Strings()...),
			append(resptest.Command{"SREM", command[1]}, got.Strings()...))
	}
}

// population returns what a command may pick, with the scores if there are any.
func (d *duel) population(command resptest.Command) map[string]string {
	var all resptest.Reply
	width := 1
	switch command.Name() {
	case "RANDOMKEY":
		all = d.redis.Do("KEYS", "*")
	case "ZRANDMEMBER":
		all, width = d.redis.Do("ZRANGE", command[1], "0", "-1", "WITHSCORES"), 2
	case "HRANDFIELD":
		all, width = d.redis.Do("HGETALL", command[1]), 2
	default:
		all = d.redis.Do("SMEMBERS", command[1])
	}
	population := map[string]string{}
	for entry := range slices.Chunk(unsignedZero(all).Strings(), width) {
		population[entry[0]] = entry[len(entry)-1]
	}
	return population
}

// scan runs a whole iteration on each server. They must find the same things.
func (d *duel) scan(command resptest.Command) {
	d.history = append(d.history, command)
	findings := func(c *resptest.Client) string {
		found, failure := iterate(c, command, func() {})
		if command.Name() == "ZSCAN" {
			// Redis formats these scores by how it happens to store the set.
			return fmt.Sprint(failure, scoresIn(found))
		}
		if command.Name() == "HSCAN" && !slices.Contains(command, "NOVALUES") {
			pairs := found
			found = nil
			for pair := range slices.Chunk(pairs, 2) {
				found = append(found, resptest.Command(pair).String())
			}
		}
		return fmt.Sprintf("%s%q", failure, slices.Compact(slices.Sorted(slices.Values(found))))
	}
	d.require(command, findings(d.rankd), findings(d.redis))
}

// scoresIn reads alternating members and scores. It reads -0 as 0.
func scoresIn(pairs []string) map[string]float64 {
	scores := map[string]float64{}
	for pair := range slices.Chunk(pairs, 2) {
		score, err := strconv.ParseFloat(pair[len(pair)-1], 64)
		if err != nil {
			score = math.NaN()
		} else if score == 0 {
			score = 0
		}
		scores[pair[0]] = score
	}
	return scores
}
