//go:build !unix

package persist

func (*folder) otherOwner() *owner { return nil }
