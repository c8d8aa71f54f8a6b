package state

import (
	"testing"
	"time"

	"github.com/rankd/rankd/period"
)

func TestRecordedRulesGiveTheZonesOffsets(t *testing.T) {
	for _, name := range []string{"UTC", "Asia/Shanghai", "America/New_York", "Australia/Lord_Howe", "Africa/Casablanca", "Pacific/Apia", "Africa/Monrovia"} {
		zone, err := period.LoadZone(name)
		if err != nil {
			t.Fatal(err)
		}
		recorded, err := decodeZone(name, encodeZone(zone))
		if err != nil || recorded.String() != name {
			t.Fatalf("%s comes back as %v: %v", name, recorded, err)
		}
		for at := time.Unix(0, 0); at.Before(rulesEnd); at = at.Add(199 * time.Hour) {
			_, want := at.In(zone).Zone()
			if _, got := at.In(recorded).Zone(); got != want {
				t.Fatalf("at %v, %s has the offset %d, want %d", at, name, got, want)
			}
		}
	}
}
