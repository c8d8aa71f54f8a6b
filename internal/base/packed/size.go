package packed

// Size returns the bytes that the list holds.
func (l List) Size() int { return cap(l) }
