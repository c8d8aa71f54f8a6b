package command

import "slices"

func shapeOf[T string | []byte](name T) int {
	const caseBit = 'a' - 'A'
	n := len(name)
	if n == 0 {
		return 0
	}
	return (n + 29*int(name[0]|caseBit) + 89*int(name[n/2]|caseBit) + 11*int(name[n-1]|caseBit)) % len(Table{}.byShape)
}

// commandNamed returns the command with a name, in any letter case, or nil.
func (t *Table) commandNamed(name []byte) *Spec {
	for _, s := range t.byShape[shapeOf(name)] {
		if Is(name, s.Name) {
			return s
		}
	}
	return nil
}

func (s *Spec) subcommandNamed(name []byte) *Spec {
	for i := range s.Subcommands {
		if sub := &s.Subcommands[i]; Is(name, sub.Name[len(s.Name)+1:]) {
			return sub
		}
	}
	return nil
}

// Named is commandNamed that also takes a subcommand, as in "client|id".
func (t *Table) Named(name []byte) *Spec {
	bar := slices.Index(name, '|')
	if bar < 0 {
		return t.commandNamed(name)
	}
	if s := t.commandNamed(name[:bar]); s != nil {
		return s.subcommandNamed(name[bar+1:])
	}
	return nil
}

// Resolve returns the row that runs a command, or why there is none.
func (t *Table) Resolve(args [][]byte) (*Spec, error) {
	s := t.commandNamed(args[0])
	if s == nil {
		return nil, unknownCommand(args)
	}
	if parent := s; parent.Subcommands != nil && len(args) > 1 {
		s = parent.subcommandNamed(args[1])
		if s == nil {
			return nil, Errorf("ERR unknown subcommand '%s'. Try %s HELP.", Excerpt(args[1]), parent.Title())
		}
	}
	if !s.Accepts(len(args)) {
		return s, WrongArity(s.Name)
	}
	if s.Reader != nil && s.Reader.Accepts(len(args)) {
		return s.Reader, nil
	}
	return s, nil
}
