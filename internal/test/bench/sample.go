package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// A sample is one measurement of one contender. Times are in seconds, and are
// zero where they do not apply.
type sample struct {
	value float64 // in the row's unit
	cpu   float64 // the server's, per command
	p99   float64
}

func valueOf(s sample) float64 { return s.value }
func cpuOf(s sample) float64   { return s.cpu }
func p99Of(s sample) float64   { return s.p99 }

func figures(samples []sample, figure func(sample) float64) []float64 {
	all := make([]float64, len(samples))
	for i, s := range samples {
		all[i] = figure(s)
	}
	return all
}

// median takes the median of each figure apart.
func median(samples []sample) sample {
	middle := func(figure func(sample) float64) float64 { return quantile(figures(samples, figure), 0.5) }
	return sample{middle(valueOf), middle(cpuOf), middle(p99Of)}
}

// quantile sorts xs, and interpolates between the two values nearest to q.
func quantile(xs []float64, q float64) float64 {
	slices.Sort(xs)
	whole, part := math.Modf(q * float64(len(xs)-1))
	below, above := xs[int(whole)], xs[min(int(whole)+1, len(xs)-1)]
	return below + part*(above-below)
}

func (s sample) format(u unit) string {
	text := u(s.value)
	if s.cpu > 0 {
		text += ", CPU " + inSeconds(s.cpu)
	}
	if s.p99 > 0 {
		text += ", p99 " + inSeconds(s.p99)
	}
	return text
}

// A unit formats a figure, to three significant digits.
type unit func(float64) string

func perSecond(x float64) string {
	x = rounded(x)
	switch {
	case x >= 1e6:
		return digits(x/1e6) + "M/s"
	case x >= 1e3:
		return digits(x/1e3) + "k/s"
	}
	return digits(x) + "/s"
}

func inSeconds(x float64) string {
	x = rounded(x)
	switch {
	case x >= 1:
		return digits(x) + " s"
	case x >= 1e-3:
		return digits(x*1e3) + " ms"
	}
	return digits(x*1e6) + " µs"
}

func inBytes(x float64) string {
	if x >= 1e6 {
		return digits(x/1e6) + " MB"
	}
	return digits(x) + " B"
}

func asFactor(x float64) string { return digits(x) + "×" }

func digits(x float64) string { return strconv.FormatFloat(rounded(x), 'f', -1, 64) }

func rounded(x float64) float64 {
	x, _ = strconv.ParseFloat(fmt.Sprintf("%.3g", x), 64) // every float64 parses back
	return x
}
