package command

import (
	"slices"
	"strings"
)

// parseOptions reads options that come in any order, each at most once. names are
// in lower case, and those from number flags on take no value. values[i] is then
// nil, the value of names[i], or for a flag its own name.
func parseOptions(args [][]byte, names []string, flags int, values [][]byte) error {
	for len(args) > 0 {
		width, err := parseOption(args, names, flags, values)
		if err != nil {
			return err
		}
		args = args[width:]
	}
	return nil
}

// parseOption reads the first of them, and returns how many arguments that takes.
func parseOption(args [][]byte, names []string, flags int, values [][]byte) (width int, _ error) {
	i := slices.IndexFunc(names, func(name string) bool { return Is(args[0], name) })
	width = 1 + One(i < flags)
	switch {
	case i < 0:
		return 0, Errorf("ERR %.64q is not an option: the options are %s", args[0], strings.ToUpper(strings.Join(names, ", ")))
	case values[i] != nil:
		return 0, Errorf("ERR %s is given twice", strings.ToUpper(names[i]))
	case len(args) < width:
		return 0, Errorf("ERR %s needs a value", strings.ToUpper(names[i]))
	}
	values[i] = args[width-1]
	if values[i] == nil {
		values[i] = []byte{}
	}
	return width, nil
}
