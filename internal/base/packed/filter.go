package packed

// FilterFrom is the number of names to be added from which a [Filter] pays.
const FilterFrom = 8

// A Filter has a bit set for each name of a list. Searching a list for every name that
// goes in takes quadratic time, and this spares nearly all of those searches.
type Filter [64]uint64

// Add reports whether a name is certainly new. If not, it still may be.
func (f *Filter) Add(name []byte) (isNew bool) { return f.addHash(hashOf(name)) }

func (f *Filter) addHash(hash uint64) (isNew bool) {
	word, bit := &f[hash/64%uint64(len(f))], uint64(1)<<(hash%64)
	isNew = *word&bit == 0
	*word |= bit
	return isNew
}
