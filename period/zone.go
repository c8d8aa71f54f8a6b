package period

import (
	"fmt"
	"regexp"
	"sync"
	"time"
	_ "time/tzdata" // for hosts that have no zone files
)

// Every part of an IANA name starts with a capital. That rules out what else a
// host keeps among its zones ("localtime", "right/UTC"), and the endless
// forms of one path ("Asia//Tokyo") that would each enter the cache.
var zoneName = regexp.MustCompile(`^[A-Z][\w+-]*(/[A-Z][\w+-]*)*$`)

var loadedZones sync.Map // name → *time.Location

// LoadZone returns the zone with an IANA name, from the host's zone files or
// else from the embedded copy. Calls with the same name share one Location.
// Names such as "Local", whose meaning depends on the host, are refused.
func LoadZone(name string) (*time.Location, error) {
	if zone, ok := loadedZones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	if name != "Local" && zoneName.MatchString(name) {
		if zone, err := time.LoadLocation(name); err == nil {
			shared, _ := loadedZones.LoadOrStore(name, zone)
			return shared.(*time.Location), nil
		}
	}
	return nil, fmt.Errorf("unknown time zone %.64q: use an IANA name such as Asia/Shanghai, America/New_York or UTC", name)
}
