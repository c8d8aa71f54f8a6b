package migrate

import (
	"io"

	"github.com/rankd/rankd/internal/tool/transfer"
)

// A meter is a progress bar that can make way for other output. It comes back
// with its next step.
type meter struct {
	terminal    io.Writer
	label       string
	done, total int64

	shown bool
	bar   *transfer.Progress
}

func (m *meter) add(steps int) {
	if !m.shown {
		m.bar, m.shown = transfer.NewProgress(m.terminal, m.label, m.total), true
		m.bar.Add(int(m.done))
	}
	m.done += int64(steps)
	m.bar.Add(steps)
}

func (m *meter) hide() {
	m.bar.Close()
	m.bar, m.shown = nil, false
}

// restart begins another task, of total steps or, if that is 0, of unknown length.
func (m *meter) restart(label string, total int64) {
	m.hide()
	m.label, m.done, m.total = label, 0, total
}
