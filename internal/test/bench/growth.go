package main

import "context"

const growthFactor = 10

// growth measures by what factor a figure rises when the large set grows
// tenfold. The sample keeps the CPU per command at the greater size.
func growth(m measure, figure func(sample) float64) measure {
	return func(ctx context.Context, r *rig) (sample, error) {
		before, err := m(ctx, r)
		if err != nil {
			return sample{}, err
		}
		after, err := m(ctx, r.grown(growthFactor))
		return sample{value: figure(after) / figure(before), cpu: after.cpu}, err
	}
}

// costGrowth runs on the servers that memoryLoaded weighed, since loading ten
// million members takes longer than any measurement.
func costGrowth(w workload) measure {
	w.data = weighed(w.data)
	return growth(w.measure, cpuOf)
}
