package conformance

import (
	"testing"

	"github.com/rankd/rankd/rankdtest"
)

// startRankd starts the server under test. To see whether a test asks more than
// Redis gives, have it return startRedis(t).
func startRankd(t *testing.T) server { return rankdtest.Start(t) }
