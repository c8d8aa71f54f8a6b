package glob

// Prefix returns bytes that every name which matches pattern begins with.
func Prefix(pattern []byte) (prefix []byte) {
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '*', '?', '[':
			return prefix
		case '\\':
			i = min(i+1, len(pattern)-1)
		}
		prefix = append(prefix, pattern[i])
	}
	return prefix
}
