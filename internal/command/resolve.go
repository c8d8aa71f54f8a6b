package command

import "slices"

// byShape groups the commands by a few bytes of their names, which leaves a lookup one or
// two to compare. Folding a name's case to ask a map takes three times as long; see BenchmarkLookUp.
var byShape [1024][]*spec

func shapeOf[T string | []byte](name T) int {
	const caseBit = 'a' - 'A'
	n := len(name)
	if n == 0 {
		return 0
	}
	return (n + 29*int(name[0]|caseBit) + 89*int(name[n/2]|caseBit) + 11*int(name[n-1]|caseBit)) % len(byShape)
}

func indexCommands() {
	for _, s := range topLevel {
		byShape[shapeOf(s.name)] = append(byShape[shapeOf(s.name)], s)
	}
}

// commandNamed returns the command with a name, in any letter case, or nil.
func commandNamed(name []byte) *spec {
	for _, s := range byShape[shapeOf(name)] {
		if is(name, s.name) {
			return s
		}
	}
	return nil
}

func (s *spec) subcommandNamed(name []byte) *spec {
	for i := range s.subcommands {
		if sub := &s.subcommands[i]; is(name, sub.name[len(s.name)+1:]) {
			return sub
		}
	}
	return nil
}

// named is commandNamed that also takes a subcommand, as in "client|id".
func named(name []byte) *spec {
	bar := slices.Index(name, '|')
	if bar < 0 {
		return commandNamed(name)
	}
	if s := commandNamed(name[:bar]); s != nil {
		return s.subcommandNamed(name[bar+1:])
	}
	return nil
}

// resolve returns the row that runs a command, or why there is none.
func resolve(args [][]byte) (*spec, error) {
	s := commandNamed(args[0])
	if s == nil {
		return nil, unknownCommand(args)
	}
	if parent := s; parent.subcommands != nil && len(args) > 1 {
		if s = parent.subcommandNamed(args[1]); s == nil {
			return nil, errorf("ERR unknown subcommand '%s'. Try %s HELP.", excerpt(args[1]), parent.title())
		}
	}
	if !s.accepts(len(args)) {
		return s, wrongArity(s.name)
	}
	if s.reader != nil && s.reader.accepts(len(args)) {
		return s.reader, nil
	}
	return s, nil
}
