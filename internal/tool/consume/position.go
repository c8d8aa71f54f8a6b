package consume

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A cursor is how far one partition has been read.
type cursor struct {
	offset int64 // of the next message
	// epoch is the leader's at the last message. It lets Kafka tell that the log has been cut back since.
	epoch int32
}

const noEpoch = -1

// A position is a cursor for each partition of a topic.
type position struct {
	topicID string
	cursors []cursor
}

// noTopicID is what a broker gives before Kafka 2.8.
var noTopicID = formatID([16]byte{})

// String is the form that the key holds: the ID, then "offset/epoch" or "offset" for each partition.
func (p position) String() string {
	text := []byte(p.topicID)
	for _, c := range p.cursors {
		text = strconv.AppendInt(append(text, ' '), c.offset, 10)
		if c.epoch != noEpoch {
			text = strconv.AppendInt(append(text, '/'), int64(c.epoch), 10)
		}
	}
	return string(text)
}

func parsePosition(text string) (position, error) {
	id, rest, _ := strings.Cut(text, " ")
	p := position{topicID: id}
	for field := range strings.SplitSeq(rest, " ") {
		offsetText, epochText, hasEpoch := strings.Cut(field, "/")
		offset, err := strconv.ParseUint(offsetText, 10, 63)
		epoch, epochErr := strconv.ParseUint(epochText, 10, 31)
		if err != nil || hasEpoch && epochErr != nil || len(id) != len(noTopicID) {
			return p, fmt.Errorf("the key's offsets, %.80q, are not a topic's ID and an offset for each partition", text)
		}
		c := cursor{int64(offset), noEpoch}
		if hasEpoch {
			c.epoch = int32(epoch)
		}
		p.cursors = append(p.cursors, c)
	}
	return p, nil
}

func positionAt(topicID string, offsets []int64) position {
	p := position{topicID: topicID}
	for _, offset := range offsets {
		p.cursors = append(p.cursors, cursor{offset, noEpoch})
	}
	return p
}

func (p position) clone() position { return position{p.topicID, slices.Clone(p.cursors)} }

// hasPassedMessages tells a position that reading has moved from one that --from gave, which has no
// epochs. An old broker may give none at all, so there any offset counts.
func (p position) hasPassedMessages() bool {
	return slices.ContainsFunc(p.cursors, func(c cursor) bool {
		return c.epoch != noEpoch || c.offset > 0 && p.topicID == noTopicID
	})
}

// lag returns how many offsets lie between the position and some ends.
func (p position) lag(ends []int64) (n int64) {
	for i, end := range ends[:min(len(ends), len(p.cursors))] {
		n += max(end-p.cursors[i].offset, 0)
	}
	return n
}

// fit returns the position from which a topic can be read, and what is lost by going there.
func (p position) fit(t *topicState) (_ position, losses []error) {
	if t.id != p.topicID && t.id != noTopicID && p.topicID != noTopicID {
		return positionAt(t.id, t.starts), []error{madeAnew(p.topicID, t.id)}
	}
	if len(t.starts) < len(p.cursors) {
		return positionAt(t.id, t.starts), []error{fmt.Errorf("the topic was deleted and made anew: it had %d partitions, and has %d", len(p.cursors), len(t.starts))}
	}
	p = p.clone()
	if p.topicID == noTopicID {
		p.topicID = t.id
	}
	for i, start := range t.starts {
		if i == len(p.cursors) {
			p.cursors = append(p.cursors, cursor{0, noEpoch})
		}
		if offset := p.cursors[i].offset; offset < start {
			p.cursors[i], losses = cursor{start, noEpoch}, append(losses, expired(i, offset, start))
		} else if offset > t.ends[i] {
			p.cursors[i], losses = cursor{t.ends[i], noEpoch}, append(losses, cutBack(i, offset, t.ends[i]))
		}
	}
	return p, losses
}

func madeAnew(was, is string) error {
	return fmt.Errorf("the topic was deleted and made anew, or this is another cluster: its ID was %s, and is %s", was, is)
}

func expired(partition int, offset, start int64) error {
	return fmt.Errorf("partition %d no longer has offsets %d to %d, which were never counted: they have passed the topic's retention, or were deleted", partition, offset, start-1)
}

func cutBack(partition int, offset, end int64) error {
	return fmt.Errorf("partition %d was counted up to offset %d, but Kafka has lost what it had from %d on", partition, offset-1, end)
}
