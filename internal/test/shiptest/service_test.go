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

// Long-term distributions lack %d, and a credential is a copy that no reload renews.
func TestUnitAndItsManualCanReloadOnOldSystemd(t *testing.T) {
	unit := read(t, "../../../systemd/rankd.service")
	if !strings.Contains(unit, "\nExecReload=/bin/kill -HUP $MAINPID\n") {
		t.Error("the unit cannot reload")
	}
	credential := regexp.MustCompile(`(?m)^(LoadCredential=|\w+=.*%d).*`)
	if line := credential.FindString(unit + read(t, "../../../docs/install.md")); line != "" {
		t.Errorf("found %s", line)
	}
}

// With no container engine, this runs just the lines that make the image's folders.
func TestImageHasATemporaryFolder(t *testing.T) {
	dockerfile, out := read(t, "../../../Dockerfile"), t.TempDir()
	for _, line := range regexp.MustCompile(`install -d [\w /-]+`).FindAllString(dockerfile, -1) {
		shell{t: t}.run("sh", "-c", strings.ReplaceAll(line, "/out", out))
	}
	tmp, err := os.Stat(filepath.Join(out, "root", "tmp"))
	must(t, err)
	isCopied := strings.Contains(dockerfile, "\nCOPY --from=build /out/root /\n")
	if tmp.Mode() != os.ModeDir|os.ModeSticky|0o777 || !isCopied {
		t.Errorf("/tmp has mode %v, and is copied to the image: %v", tmp.Mode(), isCopied)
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
