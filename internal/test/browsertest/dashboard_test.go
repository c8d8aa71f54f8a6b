//go:build !race

package browsertest

import (
	"context"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/peer/peertest"
)

func TestDashboard(t *testing.T) {
	node, chromium := peertest.Program(t, "node"), peertest.Program(t, "chromium")
	peertest.Require(t, exec.Command(node, "-e", "['playwright-core', 'axe-core', 'ioredis'].forEach(p => require.resolve(p))").Run())
	// Go's cache of test results notices only the files that Go itself looks at.
	for _, script := range []string{"dashboard.test.js", "harness.js"} {
		if _, err := os.Stat(script); err != nil {
			t.Fatal(err)
		}
	}

	stage := httptest.NewServer(newStage(t))
	defer stage.Close()

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, node, "--test-reporter=spec", "dashboard.test.js")
	cmd.Env = append(os.Environ(), "CHROMIUM="+chromium, "STAGE="+stage.URL)
	cmd.WaitDelay = time.Second
	report, err := cmd.CombinedOutput()
	t.Logf("\n%s", report)
	if err != nil {
		t.Fatal(err)
	}
}
