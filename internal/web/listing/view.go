package listing

import "strings"

// A View is what follows a board's name and '@', in its two parts. It is only split here: the
// server says whether the board has it.
type View struct {
	Base   string // as "week-1" is of "week-1/guild:wolves"
	Suffix string // the rest, with its slash, or empty
}

const votersPrefix = "voters:"

// ParseView splits a view's name.
func ParseView(name string) View {
	slash := strings.IndexByte(name, '/')
	if slash < 0 || strings.HasPrefix(name, votersPrefix) { // a member may hold a slash
		return View{Base: name}
	}
	return View{name[:slash], name[slash:]}
}

func (v View) String() string { return v.Base + v.Suffix }

// IsVoters reports whether it ranks those who voted for a member.
func (v View) IsVoters() bool { return strings.HasPrefix(v.Base, votersPrefix) }

// IsRange reports whether reading it means merging periods.
func (v View) IsRange() bool { return !v.IsVoters() && strings.Contains(v.Base, "..") }

// IsCohort reports whether it is a group of a league.
func (v View) IsCohort() bool { return strings.HasPrefix(v.Suffix, "/league:") }

// RanksMembers reports whether it ranks the board's members, and not voters or a dimension's groups.
func (v View) RanksMembers() bool {
	return !v.IsVoters() && (v.Suffix == "" || strings.Contains(v.Suffix, ":"))
}
