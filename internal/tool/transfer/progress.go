package transfer

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A Progress is a bar on a terminal. A nil one shows nothing. Its methods may be
// called from any goroutine.
type Progress struct{ bar *progressbar.ProgressBar }

// NewProgress starts a bar for total steps, or a spinner if total is not
// positive. It returns nil unless w is a terminal.
func NewProgress(w io.Writer, label string, total int64) *Progress {
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	if total <= 0 {
		total = -1
	}
	return &Progress{progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetDescription(label),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish())}
}

// Add notes n more steps. A bar that cannot be drawn is no reason to stop the work.
func (p *Progress) Add(n int) {
	if p != nil {
		_ = p.bar.Add(n)
	}
}

// Close erases the bar.
func (p *Progress) Close() {
	if p != nil {
		_ = p.bar.Finish()
	}
}
