package main

import (
	"slices"
	"time"
)

const (
	// noise is the shortfall forgiven where the target is to be level with the peers.
	noise = 0.05

	// saturated is the share of its core that a server must use for its rate to
	// be its own limit rather than the client's.
	saturated = 0.95
)

// A target is a bound on how rankd compares with the peers.
type target struct {
	compare comparison
	text    string
	met     func(ratio float64) bool // nil if there is no bound
}

func atLeast(bound float64, compare comparison) target {
	floor := bound
	if bound == 1 {
		floor -= noise
	}
	return target{compare, "≥ " + asFactor(bound), func(ratio float64) bool { return ratio >= floor }}
}

func atMost(bound float64, compare comparison) target {
	return target{compare, "≤ " + asFactor(bound), func(ratio float64) bool { return ratio <= bound }}
}

// within is upTo for a time.
func within(bound time.Duration) target { return upTo(bound.Seconds(), inSeconds) }

// upTo bounds rankd's own figure, which the ratio then gives as a share of the bound.
func upTo(bound float64, u unit) target {
	share := func(own sample, _ []sample) (ratio, bool) { return ratio{value: own.value / bound}, true }
	return target{share, "≤ " + u(bound), func(ratio float64) bool { return ratio <= 1 }}
}

// forScale compares, and sets no bound.
func forScale(compare comparison) target { return target{compare: compare, text: blank} }

// A comparison sets rankd's sample against the best of the peers'. It returns
// false if it needs a peer and there is none.
type comparison func(own sample, peers []sample) (ratio, bool)

type ratio struct {
	value float64
	byCPU bool // the client limited a server's rate, so CPU was compared instead
}

// throughput compares commands per second, unless some server had time to spare.
func throughput(own sample, peers []sample) (ratio, bool) {
	if len(peers) == 0 {
		return ratio{}, false
	}
	idled := func(s sample) bool { return s.value*s.cpu < saturated }
	if idled(own) || slices.ContainsFunc(peers, idled) {
		return ratio{value: slices.Min(figures(peers, cpuOf)) / own.cpu, byCPU: true}, true
	}
	return rate(own, peers)
}

// rate compares commands per second even if a server idled, as one does that
// waits for its disk.
func rate(own sample, peers []sample) (ratio, bool) {
	if len(peers) == 0 {
		return ratio{}, false
	}
	return ratio{value: own.value / slices.Max(figures(peers, valueOf))}, true
}

// shareOfLeast compares figures of which less is better.
func shareOfLeast(own sample, peers []sample) (ratio, bool) {
	if len(peers) == 0 {
		return ratio{}, false
	}
	return ratio{value: own.value / slices.Min(figures(peers, valueOf))}, true
}

// speedup compares durations, as so many times faster.
func speedup(own sample, peers []sample) (ratio, bool) {
	share, ok := shareOfLeast(own, peers)
	return ratio{value: 1 / share.value}, ok
}

// ownFigure is for a sample that already compares rankd with itself.
func ownFigure(own sample, _ []sample) (ratio, bool) { return ratio{value: own.value}, true }
