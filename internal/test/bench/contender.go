package main

import (
	"cmp"
	"context"
	"debug/buildinfo"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/rankd/rankd/internal/test/peer"
)

const rankd = "rankd"

var displayNames = map[string]string{rankd: "rankd", string(peer.Redis): "Redis", string(peer.Valkey): "Valkey"}

// A contender is a server program under test.
type contender struct {
	name    string // as in --servers
	version string
	command []string // to be completed by serving
}

// serving returns the command line that keeps files as p says.
func (c contender) serving(p persistence) []string {
	if c.name == rankd {
		return slices.Concat(c.command, strings.Fields(cmp.Or(p.rankdFlags, "--ephemeral")))
	}
	return slices.Concat(c.command, strings.Fields(p.peerFlags))
}

// launch runs a command line, with a certificate of its own if it is to speak TLS.
func (c contender) launch(command []string, withTLS bool) (*peer.Server, error) {
	if !withTLS {
		return peer.Start(command...)
	}
	dir, err := os.MkdirTemp("", "rankd-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	certificate, err := peer.NewCertificate(dir)
	if err != nil {
		return nil, err
	}
	command = append(command, "--tls-cert-file", certificate.CertFile, "--tls-key-file", certificate.KeyFile)
	if c.name == rankd {
		return peer.StartTLS(certificate.Client, "--port", command...)
	}
	return peer.StartTLS(certificate.Client, "--tls-port", append(command, "--port", "0", "--tls-auth-clients", "no")...)
}

func findContenders(ctx context.Context, opts options, buildDir string) (contenders []contender, err error) {
	contenders = make([]contender, len(opts.Servers))
	for i, name := range opts.Servers {
		if name == rankd {
			contenders[i], err = findRankd(ctx, opts.Binary, buildDir)
		} else {
			contenders[i], err = findPeer(ctx, peer.Kind(name))
		}
		if err != nil {
			return nil, err
		}
	}
	return contenders, nil
}

// findRankd builds rankd in buildDir, unless it is given a binary.
func findRankd(ctx context.Context, binary, buildDir string) (_ contender, err error) {
	if binary == "" {
		log.Print("building rankd")
		if binary, err = peer.BuildRankd(ctx, buildDir); err != nil {
			return contender{}, err
		}
	}
	version := "of unknown version" // a wrapper script, perhaps for a profiler
	if info, err := buildinfo.ReadFile(binary); err == nil {
		version = fmt.Sprintf("%s (%s)", info.Main.Version, info.GoVersion)
	}
	return contender{rankd, version, []string{binary}}, nil
}

var peerVersion = regexp.MustCompile(`\bv=(\S+)`)

func findPeer(ctx context.Context, kind peer.Kind) (contender, error) {
	command, err := kind.Command()
	if err != nil {
		return contender{}, err
	}
	out, err := exec.CommandContext(ctx, command[0], "--version").Output()
	if err != nil {
		return contender{}, fmt.Errorf("%s --version: %w", command[0], err)
	}
	match := peerVersion.FindSubmatch(out)
	if match == nil {
		return contender{}, fmt.Errorf("%s --version: no version in %q", command[0], out)
	}
	return contender{string(kind), string(match[1]), command}, nil
}
