//go:build !linux

package memory

func growWithHugePages(int) (end func()) { return func() {} }
