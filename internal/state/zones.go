package state

import (
	"encoding/binary"
	"maps"
	"slices"
	"time"

	"github.com/rankd/rankd/internal/base/codec"
)

// Machines differ in their zone data, so the rules of a zone are recorded before a board uses
// them: each change of its offset. From those, every node works out the same bounds for
// every period, whenever it gets to it.

// The rules cover every time that a board accepts, and the periods that it keeps before them.
var (
	rulesBegin = time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC)
	rulesEnd   = time.Date(2257, 1, 1, 0, 0, 0, 0, time.UTC)
)

// encodeZone returns pairs of the seconds since the last change and the new offset.
func encodeZone(zone *time.Location) []byte {
	var e codec.Encoder
	at := rulesBegin.In(zone)
	for since, last := at, 0; !at.IsZero() && at.Before(rulesEnd); {
		if _, offset := at.Zone(); offset != last || e.Buffer == nil {
			e.Uint(uint64(at.Unix() - since.Unix()))
			e.Int(int64(offset))
			since, last = at, offset
		}
		_, end := at.ZoneBounds()
		if !end.IsZero() && !end.After(at) { // as on the last day of a leap year
			end = at.Add(time.Hour)
		}
		at = end
	}
	return e.Buffer
}

// decodeZone goes by way of RFC 8536's file format, the only way to make a Location.
func decodeZone(name string, rules []byte) (*time.Location, error) {
	const maxOffsets, maxOffset = 255, 26 * 60 * 60
	be := binary.BigEndian
	var times, indexes, types []byte
	var offsets []int64
	d := codec.NewDecoder(rules)
	for at := rulesBegin.Unix(); d.More(); {
		at += int64(d.Below(int(rulesEnd.Unix()-at) + 1))
		offset := d.Int()
		if !slices.Contains(offsets, offset) {
			offsets = append(offsets, offset)
			types = append(be.AppendUint32(types, uint32(offset)), 0, 0) // not summer time, and no abbreviation
		}
		if len(offsets) > maxOffsets || max(offset, -offset) > maxOffset {
			d.Fail()
		}
		times, indexes = be.AppendUint64(times, uint64(at)), append(indexes, byte(slices.Index(offsets, offset)))
	}
	if d.Err != nil {
		return nil, d.Err
	}
	header := func(changes, offsets, letters int) []byte {
		h := append([]byte("TZif2"), make([]byte, 15+3*4)...)
		return be.AppendUint32(be.AppendUint32(be.AppendUint32(h, uint32(changes)), uint32(offsets)), uint32(letters))
	}
	return time.LoadLocationFromTZData(name, slices.Concat(header(0, 0, 0), header(len(indexes), len(offsets), 1), times, indexes, types, []byte{0}))
}

// withZone returns the time with a zone's rules added or replaced.
func (t recordedTime) withZone(name string, rules []byte) (*recordedTime, error) {
	zone, err := decodeZone(name, rules)
	if err != nil {
		return nil, err
	}
	zones, allRules := map[string]*time.Location{}, map[string][]byte{}
	maps.Copy(zones, t.Zones)
	maps.Copy(allRules, t.zoneRules)
	zones[name], allRules[name] = zone, slices.Clone(rules)
	t.Zones, t.zoneRules = zones, allRules
	return &t, nil
}

// applyZone needs LockAll.
func (tx *Tx) applyZone(name string, rules []byte) error {
	old := tx.state.time.Load()
	next, err := old.withZone(name, rules)
	if err != nil {
		return err
	}
	if old.Zones[name] != nil {
		tx.eachBoard(func([]byte, *Board) {}) // periods up to now go by the old rules
	}
	tx.state.time.Store(next)
	return nil
}

// addZone has a zone's rules recorded, unless some are. It needs any key's lock. The record
// is appended at once, so that it precedes every board that relies on it.
func (tx *Tx) addZone(zone *time.Location) error {
	s, name := tx.state, zone.String()
	s.addingZone.Lock()
	defer s.addingZone.Unlock()
	old := s.time.Load()
	if old.Zones[name] != nil {
		return nil
	}
	rules := encodeZone(zone)
	next, err := old.withZone(name, rules)
	if err != nil {
		return err
	}
	if log := tx.recorder.log; log != nil {
		var e codec.Encoder
		encodeWhole(&e, opZone, []byte(name), rules)
		size := RecordSize(e.Buffer)
		if err := tx.recorder.reserveInLog(size); err != nil {
			return err
		}
		log.Append(e.Buffer, size)
	}
	s.time.Store(next)
	return nil
}
