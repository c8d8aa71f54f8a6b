package peer

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
)

// BuildRankd builds the module's own server in an empty directory, and returns the
// path of the binary.
func BuildRankd(ctx context.Context, dir string) (string, error) {
	build := exec.CommandContext(ctx, "go", "build", "-o", dir, "github.com/rankd/rankd/cmd/rankd")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build rankd: %w\n%s", err, out)
	}
	return exec.LookPath(filepath.Join(dir, "rankd")) // which knows of .exe
}
