package main

import (
	"strings"
	"testing"
)

// A case that drains its set would soon measure an empty one.
func TestCasesMustKeepTheirDataLevel(t *testing.T) {
	r := redisRig(t).sized(10)
	sorted := families[0]
	if s, err := sorted.measure(t.Context(), r, benchCase{text: "ZADD z -1 $new; ZPOPMIN z"}, writing); err != nil || s.value == 0 {
		t.Errorf("got %+v, %v", s, err)
	}
	for text, want := range map[string]string{
		"ZPOPMIN z":     "found nothing",
		"ZREM z $m":     "ZCARD",
		"ZRANK z $new":  "found nothing",
		"ZCOUNT z $m 1": "not a float",
	} {
		if _, err := sorted.measure(t.Context(), r, benchCase{text: text}, writing); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
