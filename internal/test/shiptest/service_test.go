//go:build shipping && linux

package shiptest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/peer"
	"github.com/rankd/rankd/internal/test/resptest"
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func TestUnitIsValid(t *testing.T) {
	analyze, err := exec.LookPath("systemd-analyze")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	must(t, err)
	// The program must exist, but is not run.
	text := strings.ReplaceAll(read(t, "../../../systemd/rankd.service"), "/usr/local/bin/rankd", analyze)
	unit := filepath.Join(t.TempDir(), "rankd.service")
	must(t, os.WriteFile(unit, []byte(text), 0o644))

	// A misspelt setting is only a warning, which names the unit.
	output, err := exec.CommandContext(t.Context(), analyze, "verify", unit).CombinedOutput()
	if err != nil || strings.Contains(string(output), "rankd.service") {
		t.Errorf("systemd-analyze verify: %v\n%s", err, output)
	}
}

func TestImageEnvironmentNeedsAPassword(t *testing.T) {
	binary, err := peer.BuildRankd(t.Context(), t.TempDir())
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), resptest.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, binary, "--port", "0", "--ephemeral")
	cmd.Env = regexp.MustCompile(`RANKD_\w+=\S+`).FindAllString(read(t, "../../../Dockerfile"), -1)
	if output, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(output), "with no password") {
		t.Errorf("with %v, rankd ended with %v:\n%s", cmd.Env, err, output)
	}
}
