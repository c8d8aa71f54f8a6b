package paged

// Cut is Truncate, until package board calls that.
func (a *Array[E]) Cut(i uint32) { a.Truncate(i) }
