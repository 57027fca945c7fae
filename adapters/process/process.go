// Package process starts the programs behind a target, so that they end with the run however it ends, and reads what they print.
package process

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/uidebug/uidebug/internal/textfmt"
)

// Find returns the path of a program, or an error that names the Debian package that has it.
func Find(program, debianPackage string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%s is not installed (Debian: apt install %s)", program, debianPackage)
	}
	return path, nil
}

// Environ is this process's environment without uidebug's own settings and keys, and then with more.
func Environ(more ...string) []string {
	return append(slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return strings.HasPrefix(name, "UIDEBUG_") || name == "OPENAI_API_KEY" || name == "OPENROUTER_API_KEY" || name == "ANTHROPIC_API_KEY" || name == "GEMINI_API_KEY"
	}), more...)
}

// Group is programs that end together: on Close, or when this process dies, even by kill -9.
type Group struct {
	guard *exec.Cmd
	// lifeline is the guard's input, which the system closes however we end.
	lifeline io.Closer
	folder   string
	members  []*Process
	closing  sync.Once
}

// NewGroup starts a group. folder, if set, is removed when the group ends.
func NewGroup(folder string) (*Group, error) { return guarded(guard(folder), folder) }

// NewAbruptGroup starts a group whose programs are killed with no warning, and so can do nothing on their way out.
func NewAbruptGroup() (*Group, error) { return guarded(abruptGuard(), "") }

func guarded(guard *exec.Cmd, folder string) (g *Group, err error) {
	g = &Group{guard: guard, folder: folder}
	if g.lifeline, err = g.guard.StdinPipe(); err == nil {
		err = g.guard.Start()
	}
	return g, err
}

// Process is one program of a group.
type Process struct {
	*exec.Cmd
	// Exited closes when it has ended, and what it printed has been passed on.
	Exited chan struct{}

	mu   sync.Mutex
	last []string
}

// Start starts a program, and calls said, if that is set, with each line that it prints.
func (g *Group) Start(cmd *exec.Cmd, said func(line string)) (*Process, error) {
	output, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	p := &Process{Cmd: cmd, Exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = theirs, theirs
	if join(cmd, g.guard.Process.Pid); cmd.Env == nil {
		cmd.Env = Environ()
	}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start %s: %w", cmd.Path, err), output.Close())
	}
	g.members = append(g.members, p)
	read := make(chan struct{})
	go func() {
		defer close(read)
		defer output.Close()
		Lines(output, func(line string) {
			p.mu.Lock()
			p.last = append(p.last[max(0, len(p.last)-4):], line)
			p.mu.Unlock()
			if said != nil {
				said(line)
			}
		})
	}()
	go func() {
		_ = cmd.Wait()
		// A child that it left may keep the pipe open.
		select {
		case <-read:
		case <-time.After(100 * time.Millisecond):
		}
		close(p.Exited)
	}()
	return p, nil
}

// Lines calls said with each line until the reader ends. A very long line comes in parts.
func Lines(from io.Reader, said func(line string)) {
	for reader := bufio.NewReaderSize(from, 16<<10); ; {
		line, _, err := reader.ReadLine()
		if err != nil {
			return
		}
		said(string(line))
	}
}

// Ended reports whether it has exited.
func (p *Process) Ended() bool {
	select {
	case <-p.Exited:
		return true
	default:
		return false
	}
}

// LastWords returns the last lines that it printed.
func (p *Process) LastWords() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return textfmt.Clip(textfmt.Line(strings.Join(p.last, " | ")), 600)
}

// Failure says how a program ended that should still be running.
func (p *Process) Failure(name string) error {
	return errors.New(strings.TrimSuffix(fmt.Sprintf("%s ended (%s): %s", name, p.ProcessState, p.LastWords()), ": "))
}

// CloseFamily is Close that also ends what the programs have started outside the group.
func (g *Group) CloseFamily() {
	var strays []*os.Process
	for pid := range g.Family(context.Background()) {
		if p, err := os.FindProcess(pid); err == nil && !g.Has(pid) {
			strays = append(strays, p)
		}
	}
	g.Close()
	for _, p := range strays {
		_ = p.Kill()
	}
}

// Close asks the programs to end, gives them a moment, and then makes them.
func (g *Group) Close() {
	g.closing.Do(func() {
		_ = g.lifeline.Close()
		patience := time.Now().Add(time.Second)
		for _, p := range g.members {
			select {
			case <-p.Exited:
			case <-time.After(time.Until(patience)):
			}
		}
		killAll(g)
		_ = g.guard.Wait()
		for _, p := range g.members {
			<-p.Exited
		}
		if g.folder != "" {
			_ = os.RemoveAll(g.folder)
		}
	})
}
