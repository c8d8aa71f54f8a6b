//go:build !race

package browsertest

import (
	"context"
	"errors"
	"flag"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/peer/peertest"
)

var only = flag.String("only", ".", "a pattern for the names of the browser tests to run")

func TestDashboard(t *testing.T) {
	node, chromium := peertest.Program(t, "node"), peertest.Program(t, "chromium")
	peertest.Require(t, exec.Command(node, "-e", "['playwright-core', 'axe-core', 'ioredis'].forEach(p => require.resolve(p))").Run())
	// Go's cache of test results notices only the files that Go itself looks at.
	scripts, err := filepath.Glob("*.js")
	for _, script := range scripts {
		_, statErr := os.Stat(script)
		err = errors.Join(err, statErr)
	}
	if err != nil {
		t.Fatal(err)
	}

	stage := httptest.NewServer(newStage(t))
	defer stage.Close()

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, node, "--test", "--test-isolation=none", "--test-reporter=spec", "--test-name-pattern="+*only)
	cmd.Env = append(os.Environ(), "CHROMIUM="+chromium, "STAGE="+stage.URL)
	cmd.WaitDelay = time.Second
	report, err := cmd.CombinedOutput()
	t.Logf("\n%s", report)
	if err != nil {
		t.Fatal(err)
	}
}
