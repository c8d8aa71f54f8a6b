// Package script is Redis's scripting: compiling and caching scripts, the redis module, and the
// conversions between Lua's values and replies. It knows of keys and locks only through a [Host].
//
// Its errors are whole error replies, in Redis's words.
package script

import (
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/rankd/rankd/internal/script/lua"
)

// A Script never changes.
type Script struct {
	SHA string
	// HasFlags says that it starts with a shebang, so that it may write unless it has NoWrites.
	HasFlags, NoWrites, AllowsOOM bool

	chunk *lua.Chunk
	size  int
}

const chunkName = "user_script"

func hash(text []byte) string {
	sum := sha1.Sum(text)
	return hex.EncodeToString(sum[:])
}

func (e *Engine) compile(source, sha string) (_ *Script, err error) {
	s := &Script{SHA: sha, HasFlags: strings.HasPrefix(source, "#!"), size: len(source)}
	if s.HasFlags {
		end := strings.IndexByte(source, '\n')
		if end < 0 {
			return nil, errors.New("ERR Invalid script shebang")
		}
		if err := s.parseShebang(strings.Fields(source[:end])); err != nil {
			return nil, err
		}
		source = source[end:]
	}
	s.chunk, err = e.machine.Compile(source, chunkName)
	if err != nil {
		return nil, fmt.Errorf("ERR Error compiling script (new function): %w", err)
	}
	return s, nil
}

func (s *Script) parseShebang(words []string) error {
	if words[0] != "#!lua" {
		return fmt.Errorf("ERR Unexpected engine in script shebang: %.128s", words[0])
	}
	for _, option := range words[1:] {
		flags, isFlags := strings.CutPrefix(option, "flags=")
		if !isFlags {
			return fmt.Errorf("ERR Unknown lua shebang option: %.128s", option)
		}
		for flag := range strings.SplitSeq(flags, ",") {
			switch {
			case flag == "no-writes":
				s.NoWrites = true
			case flag == "allow-oom":
				s.AllowsOOM = true
			case flag == "allow-stale", flag == "no-cluster", flag == "allow-cross-slot-keys", flags == "":
			default:
				return fmt.Errorf("ERR Unexpected flag in script shebang: %.128s", flag)
			}
		}
	}
	return nil
}
