// Package replicatest tests what clients and operators see of a replica set, on nodes inside
// the test's process. Their elections run on real time.
package replicatest
