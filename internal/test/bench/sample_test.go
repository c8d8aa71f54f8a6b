package main

import "testing"

func TestMedianTakesEachFigureApart(t *testing.T) {
	samples := []sample{{1, 30, 200}, {9, 20, 100}, {2, 10, 900}, {4, 90, 300}}
	for n, want := range map[int]sample{1: {1, 30, 200}, 3: {2, 20, 200}, 4: {3, 25, 250}} {
		if got := median(samples[:n]); got != want {
			t.Errorf("median of the first %d = %v, want %v", n, got, want)
		}
	}
}

func TestQuantileFindsTheTail(t *testing.T) {
	xs := make([]float64, 101)
	for i := range xs {
		xs[i] = float64(100 - i)
	}
	if got := quantile(xs, 0.99); got != 99 {
		t.Errorf("p99 of 0 to 100 = %v, want 99", got)
	}
}

func TestUnits(t *testing.T) {
	for want, got := range map[string]string{
		"1.23M/s":  perSecond(1_234_567),
		"1M/s":     perSecond(999_900),
		"85.5k/s":  perSecond(85_460),
		"12/s":     perSecond(12),
		"1.5 s":    inSeconds(1.5),
		"1 ms":     inSeconds(0.0009999),
		"0.512 µs": inSeconds(512e-9),
		"1230 B":   inBytes(1234),
		"0.0042×":  asFactor(0.0042),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
