package keyspace

import "github.com/rankd/rankd/internal/base/codec"

// A Log takes the records of a store's changes. It is [persist.Log].
type Log interface {
	Reserve(size int) error
	TryReserve(size int) bool
	Append(record []byte, reserved int) (position int64)
}

// StartLogging has every later change recorded. No transaction may be active.
func (s *Store) StartLogging(log Log) { s.log = log }

// A journal is a transaction's share of the log.
type journal struct {
	// record is commands that repeat the changes made under the present locks.
	// Each is its database, its number of arguments, and those.
	record codec.Encoder
	// complete is how much of the record is from commands that have ended.
	complete int
	// unrecorded is whether there are changes that the record lacks.
	unrecorded bool
	// urgent is whether it has anything besides what time brought; see RecordDue.
	urgent bool

	reserved, promised int // bytes granted by the log, and how many are spoken for
	observed           int64
}

// RecordSize returns at least the bytes that a command with these arguments takes
// in a record, with room to spare for a longer name and a resolved number or two.
func RecordSize(args ...[]byte) int {
	const perCommand, perArgument = 128, 5
	size := perCommand
	for _, arg := range args {
		size += perArgument + len(arg)
	}
	return size
}

// Logs reports whether changes are recorded.
func (tx *Tx) Logs() bool { return tx.store.log != nil }

// Reserve makes sure that the disk has room for size more bytes of records, before
// the change that they will record. It lasts until the locks are let go.
func (tx *Tx) Reserve(size int) error {
	if !tx.Logs() {
		return nil
	}
	if lacking := tx.promised + size - tx.reserved; lacking > 0 {
		// Enough for a run of commands, so that cores seldom meet at the log.
		const plenty = 8 << 10
		if lacking < plenty && tx.store.log.TryReserve(plenty) {
			lacking = plenty
		} else if err := tx.store.log.Reserve(lacking); err != nil {
			return err
		}
		tx.reserved += lacking
	}
	tx.promised += size
	return nil
}

// HasUnrecorded reports whether anything has changed since the last Record.
func (tx *Tx) HasUnrecorded() bool { return tx.unrecorded }

// Record notes a command that repeats every change since the last Record. It must
// do so from the data alone, with no clock and no chance. No arguments at all say
// that the changes were recorded ahead of time.
func (tx *Tx) Record(args ...[]byte) {
	if tx.unrecorded = false; tx.Logs() && len(args) > 0 {
		tx.urgent = true
		tx.encode(tx.DB, args...)
	}
}

// RecordDue is Record for a change that time alone has brought. Nobody waits for
// that to be durable: after a crash it is due again.
func (tx *Tx) RecordDue(args ...[]byte) {
	urgent := tx.urgent
	tx.Record(args...)
	tx.urgent = urgent
}

var deleteCommand = []byte("DEL")

func (tx *Tx) recordExpiry(s *slot) {
	if tx.Logs() {
		tx.encode(s.db, deleteCommand, s.key)
	}
}

func (j *journal) encode(db int, args ...[]byte) {
	j.record.Uint(uint64(db))
	j.record.Uint(uint64(len(args)))
	for _, arg := range args {
		j.record.Bytes(arg)
	}
}

// DecodeCommand reads the next command of a record, and appends its arguments to
// args. They point into the record.
func DecodeCommand(d *codec.Decoder, args [][]byte) (db int, _ [][]byte) {
	db = d.Below(Databases)
	n := d.Uint()
	if n == 0 {
		d.Fail()
	}
	for ; n > 0 && d.Err == nil; n-- {
		args = append(args, d.Bytes())
	}
	return db, args
}

// Commit says that what has been recorded so far is whole commands or whole
// transactions. If the transaction then steps aside, that part goes to the log.
func (tx *Tx) Commit() { tx.complete = len(tx.record.Buffer) }

// maxKeptRecord is the largest buffer that an idle transaction keeps.
const maxKeptRecord = 16 << 10

// publish appends the first n bytes of the record to the log, and gives up so many
// bytes of its reservation.
func (tx *Tx) publish(n, settled int) {
	if n == 0 && settled == 0 {
		return
	}
	record := tx.record.Buffer
	position := tx.store.log.Append(record[:n], settled)
	if tx.urgent && n > 0 {
		tx.observed = position
		for st := range tx.store.each(tx.held) {
			st.written = position
		}
	}
	tx.record.Buffer = record[:copy(record, record[n:])]
	if cap(record) > maxKeptRecord && n == len(record) {
		tx.record.Buffer = nil
	}
	tx.complete, tx.urgent = 0, tx.urgent && n < len(record)
	tx.reserved, tx.promised = tx.reserved-settled, max(tx.promised-settled, 0)
}

// Observed returns a position of the log that covers every change that the
// transaction has made or could have seen.
func (tx *Tx) Observed() int64 { return tx.observed }
