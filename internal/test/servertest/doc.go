// Package servertest tests a whole server through the public Go API: its options,
// limits, passwords and reports. It also checks the links of the manual.
package servertest
