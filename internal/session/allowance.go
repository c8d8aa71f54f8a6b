package session

// Allowance is the most bytes that a read-only client may have the server hold in
// each of three ways: as input, as replies, and as its transaction, watched keys and
// subscriptions together. It is also all that any transaction may take while memory
// is full. So what cannot write cannot crowd out those who do.
const Allowance = 4 << 20

// ResultAllowance is the same for what a read-only client's commands leave behind: for
// its tracked keys, and for the replies of a transaction.
const ResultAllowance = 4 * Allowance

// maxSpare is the size up to which a session keeps the memory of a transaction or a
// watch for its next.
const maxSpare = 4 << 10

// entrySize estimates the memory of a watched key or a subscription from its length.
func entrySize(length int) int {
	const bookkeeping = 192
	return 2*length + bookkeeping
}

// isRationed reports whether the allowances apply. A reader inside the process asks only
// for what the server's own code bounds.
func (s *Session) isRationed() bool { return s.Role == Reader && s.Conn != nil }

// held returns the size of the session's transaction, watches, subscriptions and
// tracked prefixes.
func (s *Session) held() int {
	size := s.watched.size + s.subscribedSize
	if s.Multi != nil {
		size += s.Multi.size
	}
	if t := s.Tracking(); t != nil {
		for _, prefix := range t.Prefixes {
			size += len(prefix)
		}
	}
	return size
}

// HasRoomFor reports whether the session may watch, track or subscribe to more names.
func (s *Session) HasRoomFor(names [][]byte) bool {
	if !s.isRationed() {
		return true
	}
	size := s.held()
	for _, name := range names {
		size += entrySize(len(name))
	}
	return size <= Allowance
}
