package attachment

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
)

const (
	barCells    = 20
	redrawEvery = 100 * time.Millisecond
)

// Bar shows on one line of a terminal how far a transfer is. A nil Bar shows nothing.
type Bar struct {
	Terminal io.Writer
	Columns  int
}

// progress counts the bytes that are written to it, and draws its bar. Closing it erases the line.
type progress struct {
	// The transport may still read an upload after its refusal has come, and so write while the line is erased.
	mu          sync.Mutex
	bar         *Bar
	name        string
	done, total int64
	drawnAt     time.Time
}

func (b *Bar) start(name string, total int64) *progress {
	return &progress{bar: b, name: screen.Line(name), total: total}
}

func (p *progress) Write(chunk []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done += int64(len(chunk))
	if p.bar == nil || p.total == 0 {
		return len(chunk), nil
	}
	if p.done == p.total || time.Since(p.drawnAt) >= redrawEvery {
		fmt.Fprint(p.bar.Terminal, "\r"+p.line())
		p.drawnAt = time.Now()
	}
	return len(chunk), nil
}

func (p *progress) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil && !p.drawnAt.IsZero() {
		fmt.Fprint(p.bar.Terminal, "\r"+strings.Repeat(" ", p.bar.Columns-1)+"\r")
	}
	p.bar = nil
	return nil
}

// line has one length throughout, so it covers the one before. It stays out of the last column, where it would wrap.
func (p *progress) line() string {
	filled := strings.Repeat("#", int(barCells*p.done/p.total))
	line := fmt.Sprintf("[%-*s] %3d%% of %s  %s", barCells, filled, 100*p.done/p.total, Size(p.total), p.name)
	return cutToColumns(line, p.bar.Columns-1)
}

// cutToColumns allows two columns for each character outside ASCII, since some of those take two.
func cutToColumns(text string, columns int) string {
	for at, r := range text {
		columns--
		if r > unicode.MaxASCII {
			columns--
		}
		if columns < 0 {
			return text[:at]
		}
	}
	return text
}

// Size words a number of bytes for a person.
func Size(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d B", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	default:
		return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
	}
}
