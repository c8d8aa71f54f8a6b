package main

import (
	"maps"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

// The soak itself is too long for the test suite, which only sees that it can judge.
func TestEachGaugeIsInInfoAndCanFail(t *testing.T) {
	idle, err := parseReading(resptest.Open(t, rankdtest.Start(t).Addr(), resptest.RESP2).Do("INFO").Text)
	if err != nil {
		t.Fatal(err)
	}
	for _, g := range allGauges {
		after := maps.Clone(idle)
		after[g.field] += g.slack
		if err := after.checkLevel(idle, allGauges); err != nil {
			t.Errorf("within its slack: %v", err)
		}
		after[g.field]++
		if err := after.checkLevel(idle, allGauges); err == nil || !strings.HasPrefix(err.Error(), g.field+" is") {
			t.Errorf("%s past its slack gave %v", g.field, err)
		}
	}
	if _, err := parseReading("# Server\r\ngoroutines:3\r\n"); err == nil {
		t.Error("a missing gauge read as 0")
	}
}
