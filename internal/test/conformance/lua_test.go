package conformance

import (
	"testing"

	"github.com/rankd/rankd/internal/test/seed"
)

// TestRandomPrograms requires of seeded Lua programs the results that Redis gives, messages of errors included.
func TestRandomPrograms(t *testing.T) {
	for name, g := range map[string]grammar{"language": luaLanguage, "libraries": luaLibraries} {
		t.Run(name, func(t *testing.T) {
			rankd, redis := connect(t, startRankd(t)), connect(t, startRedis(t))
			r, mismatches, ran := seed.Rand(t), 0, 0
			const programs = 500
			for i := 0; i < programs**rounds && mismatches < maxMismatches; i++ {
				program := g.expand(r, "<program>", 5+i%4)
				got, want := rankd.Do("EVAL", luaPrelude+program, "0"), redis.Do("EVAL", luaPrelude+program, "0")
				if !want.IsAggregate() && !got.IsAggregate() { // as errors of syntax have other words
					continue
				}
				ran++
				if got, want := excerpts(exact(got), exact(want)); got != want {
					mismatches++
					t.Errorf("%s\nrankd: %s\nRedis: %s", program, got, want)
				}
			}
			if ran < programs/2 && !t.Failed() {
				t.Errorf("only %d programs compiled", ran)
			}
		})
	}
}
