package board

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rankd/rankd/internal/value/zset"
)

// Limits on groups.
const (
	MaxDimensions = 8
	MaxGroupName  = 256
)

// hasSums reports whether a dimension has a view that ranks its groups.
func (d *Definition) hasSums(dimension string) bool {
	return !d.Ascending && dimension != leagueDimension
}

// Place returns a place without copying its names, if the board has the dimension.
func (d *Definition) Place(dimension, group []byte) Place {
	for _, name := range d.Dimensions {
		if name == string(dimension) {
			return Place{name, group}
		}
	}
	return Place{string(dimension), group}
}

func (d *Definition) noSuchDimension(name string) error {
	if len(d.Dimensions) == 0 {
		return fmt.Errorf("the board has no dimension %s: add it with GROUP in RANK.ALTER", quote(name))
	}
	return fmt.Errorf("the board has no dimension %s: it has %s", quote(name), strings.Join(d.Dimensions, ", "))
}

func checkGroupName(name []byte) error {
	if len(name) > MaxGroupName {
		return fmt.Errorf("the name of a group has at most %d bytes, and this one has %d", MaxGroupName, len(name))
	}
	return nil
}

// checkPlaces returns why an event cannot name some groups, or nil.
func (d *Definition) checkPlaces(places []Place) error {
	for i, p := range places {
		switch {
		case p.Dimension == leagueDimension && d.League != nil:
			return errors.New("the groups of the league are assigned by the server: to place a member, use RANK.DIVISION")
		case !slices.Contains(d.Dimensions, p.Dimension):
			return d.noSuchDimension(p.Dimension)
		case slices.ContainsFunc(places[:i], func(other Place) bool { return other.Dimension == p.Dimension }):
			return fmt.Errorf("IN %s is given twice: an event is in at most one group of each dimension", p.Dimension)
		}
		if err := checkGroupName(p.Group); err != nil {
			return err
		}
	}
	return nil
}

// A Dimension is what RANK.INFO says of one.
type Dimension struct {
	Name  string
	Since int64 // when it was added, if that was after the first event; or else 0
}

// Dimensions returns them all, the league last.
func (b *Board) Dimensions() (list []Dimension) {
	for _, name := range b.def.Dimensions {
		d := Dimension{Name: name}
		if i := slices.IndexFunc(b.rare.lateDimensions, func(d Dimension) bool { return d.Name == name }); i >= 0 {
			d = b.rare.lateDimensions[i]
		}
		list = append(list, d)
	}
	if b.def.League != nil {
		list = append(list, Dimension{Name: leagueDimension})
	}
	return list
}

// reshapeDimensions follows a change of definition, and returns the dimensions that it drops.
func (b *Board) reshapeDimensions(def *Definition) (dropped []string) {
	r := b.editRare()
	r.lateDimensions = slices.DeleteFunc(slices.Clone(r.lateDimensions), func(d Dimension) bool { return !slices.Contains(def.Dimensions, d.Name) })
	for _, name := range def.Dimensions {
		if !slices.Contains(b.def.Dimensions, name) && b.earliest != forever {
			r.lateDimensions = append(r.lateDimensions, Dimension{name, b.clock})
		}
	}
	for _, name := range b.def.Dimensions {
		if slices.Contains(def.Dimensions, name) {
			continue
		}
		dropped = append(dropped, name)
		for k := range b.allBuckets {
			for _, s := range k.sheets() {
				b.depart(s.dropDimension(name))
			}
		}
		b.dropMerges(func(f *fold) bool { return f.isPending })
		for f := range b.folds {
			f.dropDimension(name)
		}
	}
	return dropped
}

// Groups yields each dimension of a view with the groups that hold a member there, in order. They are
// valid until the next change.
func (b *Board) Groups(s *Selection, member []byte, yield func(dimension string, groups [][]byte)) {
	var holdings []holding
	if id, found := b.names.Find(member); found {
		for _, k := range b.bucketsOf(s) {
			holdings = k.appendHoldings(holdings, id)
		}
	}
	for _, dimension := range b.DimensionsOf(s) {
		var groups [][]byte
		for _, h := range holdings {
			if h.Dimension == dimension {
				groups = append(groups, h.Group)
			}
		}
		slices.SortFunc(groups, bytes.Compare)
		yield(dimension, slices.CompactFunc(groups, bytes.Equal))
	}
}

// DimensionsOf returns the names of those that a view has.
func (b *Board) DimensionsOf(s *Selection) []string {
	if b.hasLeague(s) {
		return append(slices.Clip(b.def.Dimensions), leagueDimension)
	}
	return b.def.Dimensions
}

// Move combines a member's entries in a dimension into one group, wherever events are still taken. It
// reports whether any has moved.
func (b *Board) Move(member []byte, to Place) (hasMoved bool, _ error) {
	if err := b.def.checkPlaces([]Place{to}); err != nil {
		return false, err
	}
	id, found := b.names.Find(member)
	if !found {
		return false, nil
	}
	for s, k := range b.buckets {
		isElsewhere := func(h holding) bool { return h.Dimension == to.Dimension && !bytes.Equal(h.Group, to.Group) }
		hasMoved = hasMoved || b.takesEvents(s) && slices.ContainsFunc(b.sheetOf(k, id).appendHoldings(nil, id), isElsewhere)
	}
	if !hasMoved {
		return false, nil
	}
	destination := func(p Place) (Place, bool) { return to, p.Dimension == to.Dimension }
	if err := b.checkJoin(destination, id); err != nil {
		return false, err
	}
	b.move(member, to)
	return true, nil
}

// move is the operation.
func (b *Board) move(member []byte, to Place) {
	to.encode(b.note(opMove, member))
	id, found := b.names.Find(member)
	if !found {
		return
	}
	for s, k := range b.buckets {
		if !b.takesEvents(s) || !b.sheetOf(k, id).has(id) {
			continue
		}
		sheet := b.editSheetOf(k, id)
		parts := slices.DeleteFunc(sheet.holdings(id), func(h holding) bool { return h.Dimension != to.Dimension })
		for _, h := range parts {
			b.ranker().remove(sheet, h.Place, id)
		}
		for _, h := range parts {
			h.Place = to
			b.ranker().count(sheet, &h, false)
		}
		b.touch(id, s.address)
	}
	b.refoldEverywhere(id)
	b.moveVotes(id, to)
}

// refoldEverywhere follows changes to a member in any buckets.
func (b *Board) refoldEverywhere(id zset.ID) {
	for f := range b.folds {
		b.refold(f, id)
	}
}
