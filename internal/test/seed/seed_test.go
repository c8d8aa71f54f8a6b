package seed

import "testing"

func TestTheEnvironmentChoosesTheStream(t *testing.T) {
	draw := func(value string) uint64 {
		t.Setenv(variable, value)
		return Rand(t).Uint64()
	}
	if draw("") != draw("1") {
		t.Error("the default is not seed 1")
	}
	if draw("1") == draw("2") {
		t.Error("two seeds gave one stream")
	}
}
