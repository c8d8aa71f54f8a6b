package command

import "github.com/rankd/rankd/protocol"

// A condition is a word that may apply.
type condition struct {
	word  string
	holds bool
}

// holding returns the words that apply, in the order given.
func holding(conditions []condition) (words []string) {
	for _, c := range conditions {
		if c.holds {
			words = append(words, c.word)
		}
	}
	return words
}

func writeStrings(w *protocol.Writer, list []string) {
	w.Array(len(list))
	for _, s := range list {
		w.BulkString(s)
	}
}

// wrongSubcommandArity is for too many arguments where the table allows any number.
func wrongSubcommandArity(args [][]byte) error {
	return errorf("ERR unknown subcommand or wrong number of arguments for '%s'. Try %s HELP.", args[1], named(args[0]).title())
}
