//go:build !linux

package process

func takeShortTurns() {}
