// Package process is what a server learns from its process, and asks of it.
package process

import (
	"runtime/debug"
	"sync"
)

const module = "github.com/rankd/rankd"

// Version returns what the Go toolchain has stamped on rankd's module: a tag, a
// commit's time and hash, or "(devel)".
var Version = sync.OnceValue(func() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(build.Deps, &build.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
})
