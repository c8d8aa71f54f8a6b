// Package seed gives random tests their seed: $RANKD_SEED, or 1 if that is not set.
// CI draws a new one for each run, so a test that takes it must hold for any seed.
package seed

import (
	"cmp"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
)

const variable = "RANKD_SEED"

// For returns the seed. If the test fails, it logs how to run it again.
func For(t testing.TB) uint64 {
	t.Helper()
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv(variable), "1"), 10, 64)
	if err != nil {
		t.Fatalf("$%s: %v", variable, err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			test, _, _ := strings.Cut(t.Name(), "/")
			t.Logf("to rerun in this package: %s=%d go test -short=%t -run '^%s$'", variable, seed, testing.Short(), test)
		}
	})
	return seed
}

// Rand returns a stream that depends only on the seed and the test's name.
func Rand(t testing.TB) *rand.Rand {
	t.Helper()
	return rand.New(rand.NewPCG(For(t), uint64(crc32.ChecksumIEEE([]byte(t.Name())))))
}
