package repl

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/uidebug/uidebug/internal/textfile"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// console is a terminal with line editing and history, or a pair of pipes.
type console struct {
	read    func() (string, error)
	out     io.Writer
	restore func()
	piped   bool
}

func newConsole(in, out *os.File) (*console, error) {
	if !term.IsTerminal(int(in.Fd())) || !term.IsTerminal(int(out.Fd())) {
		lines := bufio.NewScanner(in)
		lines.Buffer(nil, textfile.MaxBytes)
		return &console{out: out, restore: func() {}, piped: true, read: func() (string, error) {
			if lines.Scan() {
				return lines.Text(), nil
			}
			return "", cmp.Or(lines.Err(), io.EOF)
		}}, nil
	}
	state, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return nil, fmt.Errorf("cannot use the terminal: %w", err)
	}
	t := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{in, out}, "> ")
	if width, height, err := term.GetSize(int(out.Fd())); err == nil && width > 0 {
		_ = t.SetSize(width, height)
	}
	return &console{read: t.ReadLine, out: t, restore: func() { _ = term.Restore(int(in.Fd()), state) }}, nil
}

func (c *console) print(text string) {
	if text != "" {
		_, _ = io.WriteString(c.out, textfmt.Lines(text))
	}
}
