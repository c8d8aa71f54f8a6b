package main

import "testing"

func TestVerdicts(t *testing.T) {
	busy := func(rate float64) sample { return sample{value: rate, cpu: 1 / rate} }
	halfIdle := func(rate float64) sample { return sample{value: rate, cpu: 0.5 / rate} }
	figure := func(x float64) sample { return sample{value: x} }

	tests := []struct {
		name   string
		target target
		own    sample
		peers  []sample
		ratio  string
		byCPU  bool
		met    bool
	}{
		{"the faster peer counts", atLeast(3, throughput), busy(600), []sample{busy(100), busy(300)}, "2×", false, false},
		{"the bound itself is enough", atLeast(2, throughput), busy(600), []sample{busy(300)}, "2×", false, true},
		{"the client limits rankd", atLeast(3, throughput), halfIdle(600), []sample{busy(100), busy(300)}, "4×", true, true},
		{"the client limits a peer", atLeast(2, throughput), busy(600), []sample{busy(300), halfIdle(200)}, "1.5×", true, false},
		{"waiting for the disk counts", atLeast(3, rate), halfIdle(600), []sample{busy(100), busy(300)}, "2×", false, false},
		{"level within noise", atLeast(1, throughput), busy(96), []sample{busy(100)}, "0.96×", false, true},
		{"behind by more than noise", atLeast(1, throughput), busy(94), []sample{busy(100)}, "0.94×", false, false},
		{"only level forgives noise", atLeast(2, throughput), busy(196), []sample{busy(100)}, "1.96×", false, false},
		{"the quicker peer counts", atLeast(8, speedup), figure(1), []sample{figure(20), figure(9)}, "9×", false, true},
		{"the smaller peer counts", atMost(0.65, shareOfLeast), figure(56), []sample{figure(100), figure(80)}, "0.7×", false, false},
		{"under a ceiling", atMost(0.65, shareOfLeast), figure(48), []sample{figure(80)}, "0.6×", false, true},
		{"no peer needed", atLeast(1.7, ownFigure), figure(1.8), nil, "1.8×", false, true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, ok := tt.target.compare(tt.own, tt.peers)
			if !ok || asFactor(got.value) != tt.ratio || got.byCPU != tt.byCPU {
				t.Errorf("got %+v, %v; want %s, by CPU: %v", got, ok, tt.ratio, tt.byCPU)
			}
			if met := tt.target.met(got.value); met != tt.met {
				t.Errorf("met = %v, want %v", met, tt.met)
			}
		})
	}
}
