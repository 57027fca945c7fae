package process

import (
	"errors"
	"os"
	"os/exec"
)

// Windows has no process groups to end, so there the guard only waits, and a kill -9 leaves the programs running.
func guard(string) *exec.Cmd { return exec.Command("findstr", "^") }

func join(*exec.Cmd, int) {}

func killAll(g *Group) {
	for _, p := range g.members {
		_ = p.Process.Kill()
	}
}

// Has reports whether a process is one that the group started.
func (g *Group) Has(pid int) bool {
	return len(g.members) > 0 && g.members[len(g.members)-1].Process.Pid == pid
}

// Shell returns the command for a shell's command line.
func Shell(line string) *exec.Cmd { return exec.Command("cmd", "/c", line) }

// Unprivileged is not offered on Windows.
func Unprivileged(string) (func(*exec.Cmd), error) { return nil, errors.ErrUnsupported }

// Rights is not offered on Windows.
func Rights(*os.File) []byte { return nil }

// Signal returns "", as Windows has none.
func (*Process) Signal() string { return "" }
