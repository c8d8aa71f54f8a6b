package main

import (
	"os"
	"regexp"
	"slices"

	"github.com/alecthomas/kong"
)

// serviceLink matches what Kubernetes and "docker run --link" set for a neighbour: one
// called rankd gives RANKD_PORT=tcp://10.0.0.1:6379.
var serviceLink = regexp.MustCompile(`^\w+_PORT=(tcp|udp|sctp)://`)

func isServiceLink(variable string) bool {
	return serviceLink.MatchString(variable + "=" + os.Getenv(variable))
}

// ignoreVariables keeps kong from parsing those that are no settings: service links,
// and those whose flags are given.
func ignoreVariables(ctx *kong.Context) error {
	for _, flag := range ctx.Flags() {
		isGiven := slices.ContainsFunc(ctx.Path, func(step *kong.Path) bool { return step.Flag == flag })
		if isGiven || slices.ContainsFunc(flag.Tag.Envs, isServiceLink) {
			flag.Tag.Envs = nil
		}
	}
	return nil
}
