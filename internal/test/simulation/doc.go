// Package simulation runs whole nodes of a replica set on one goroutine, with a simulated network,
// disk and clock, so that a seed repeats exactly.
//
// A world is machines, the network between them, clients and an operator. A machine has a disk and
// clocks, which outlast its processes. A process is a node with its real state and commands. A run
// has faults for a while, lets the set recover, and then checks what the clients were told.
package simulation
