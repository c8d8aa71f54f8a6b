package server

import (
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/protocol"
)

func TestAnObserverCannotWrite(t *testing.T) {
	local := start(t, Options{}, nil).NewObserver()
	defer local.Close()
	if got := string(local.Do([]protocol.Command{{[]byte("FLUSHALL")}})); !strings.HasPrefix(got, "-NOPERM") {
		t.Errorf("got %q", got)
	}
}
