package period

// hourAt returns the wall-clock hour that holds t, cut short at either end by
// a change of offset.
func (c Calendar) hourAt(t int64) (p Period) {
	offset := c.offset(t)
	top := floor(t+offset, hour) - offset
	for s := range c.stretches(top, top+hour) {
		if t < s.end {
			p = c.period(Hour, s.start, s.end)
			break
		}
	}
	return p
}

// hoursBetween counts the hours from one that starts at from up to a later one
// that starts at to.
func (c Calendar) hoursBetween(from, to int64) (n int64) {
	for s := range c.stretches(from, to) {
		first, last := floor(s.start+s.offset, hour), floor(s.end-1+s.offset, hour)
		n += (last-first)/hour + 1
	}
	return n
}
