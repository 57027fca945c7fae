//go:build unix

package process

import (
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
)

// guard leads the process group, and ends it when its input does.
func guard(folder string) *exec.Cmd {
	return leader(`kill -TERM 0; sleep 1; [ -z "$1" ] || rm -rf -- "$1"; kill -KILL 0`, folder)
}

func abruptGuard() *exec.Cmd { return leader(`kill -KILL 0`, "") }

func leader(ending, folder string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", `trap '' HUP INT TERM; read -r _; `+ending, "uidebug-guard", folder)
	cmd.Env, cmd.SysProcAttr = []string{"PATH=/usr/bin:/bin"}, &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

func join(cmd *exec.Cmd, group int) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Pgid = true, group
}

func killAll(g *Group) {
	_ = syscall.Kill(-g.guard.Process.Pid, syscall.SIGKILL)
	for _, p := range g.members {
		_ = p.Process.Kill() // One may have left the group.
	}
}

// Has reports whether a process is in the group.
func (g *Group) Has(pid int) bool {
	group, err := syscall.Getpgid(pid)
	return err == nil && pid > 0 && group == g.guard.Process.Pid
}

// Shell returns the command for a shell's command line.
func Shell(line string) *exec.Cmd { return exec.Command("/bin/sh", "-c", line) }

// Unprivileged gives a folder to the user nobody, and returns a function that has a command run as that user.
func Unprivileged(folder string) (func(*exec.Cmd), error) {
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	return func(cmd *exec.Cmd) {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	}, os.Chown(folder, uid, gid)
}

// Rights returns the part of a socket's message that passes a file.
func Rights(file *os.File) []byte { return syscall.UnixRights(int(file.Fd())) }

// Signal returns the signal that ended a program, or that ended the command of a shell, or "".
func (p *Process) Signal() string {
	status, _ := p.ProcessState.Sys().(syscall.WaitStatus)
	switch code := status.ExitStatus(); {
	case status.Signaled():
		return status.Signal().String()
	case code > 128 && code < 160:
		return syscall.Signal(code - 128).String()
	}
	return ""
}
