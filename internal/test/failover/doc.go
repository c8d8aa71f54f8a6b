// Package failover runs a replica set of real rankd processes, and a load that knows which of
// its writes were acknowledged. Its tests kill, pause, wipe and restart the nodes under that
// load. Package clienttest sends the same load through each client library.
//
// On a busy machine an election can happen at any moment. So every step polls until it
// succeeds, and nothing asserts how long one took.
package failover
