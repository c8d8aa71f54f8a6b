// Package shiptest tries rankd as it reaches a user, outside the checkout: from a
// release archive, through go install, and embedded in another module.
//
// Each test starts from the origin, a new git repository with the working tree as its
// one tagged commit. Nothing is asked of any host but the module's dependencies.
//
// The tests compile rankd several times, so they have a build tag:
//
//	go test -tags shipping ./internal/test/shiptest
package shiptest
