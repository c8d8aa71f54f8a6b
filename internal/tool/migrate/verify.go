package migrate

import "context"

// verify finishes each key in the ledger.
func (m *migration) verify(ctx context.Context) error {
	return m.ledger.batches(func(batch []entry) error {
		entries := make([]*entry, len(batch))
		for i := range batch {
			entries[i] = &batch[i]
		}
		for group := range groups(entries) {
			if err := m.verifyGroup(ctx, group); err != nil {
				return err
			}
		}
		return nil
	})
}

func (m *migration) verifyGroup(ctx context.Context, group []*entry) error {
	if group[0].Type == kindBoard {
		return m.verifyBoards(ctx, group)
	}
	originals, err := m.read(ctx, m.from, group)
	if err != nil {
		return err
	}
	copies, err := m.read(ctx, m.to, group)
	if err != nil {
		return err
	}
	if err := m.from.checkLink(ctx); err != nil {
		return err
	}
	now, err := m.to.now(ctx)
	if err != nil {
		return err
	}
	for i, e := range group {
		m.finish(e, e.judge(originals[i], copies[i], now.UnixMilli()))
	}
	return nil
}

// judge compares a key as the source and the destination have it now. Where they
// differ, what was written tells which of them has moved.
func (e *entry) judge(original, copied reading, now int64) Outcome {
	unchanged := original.matches(e.Read)
	expired := copied.Missing && e.Read.Deadline != 0 && e.Read.Deadline <= now
	switch {
	case original.matches(copied) && e.Written:
		return Copied
	case original.matches(copied):
		return Identical
	case original.Missing && copied.Missing, unchanged && expired:
		return Vanished
	case original.Missing:
		return Deleted
	case !e.Written && original.FieldsExpire:
		return FieldExpiry
	case !e.Written:
		return Exists
	case unchanged:
		return Faulty
	}
	return Changed
}
