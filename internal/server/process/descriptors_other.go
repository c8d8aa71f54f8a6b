//go:build !unix

package process

import "math"

// ClientCapacity returns how many clients the process has handles for, which this
// system does not limit.
func ClientCapacity() int64 { return math.MaxUint32 }
