//go:build unix

package cdp

import (
	"os"
	"syscall"
)

// ownGroup keeps the terminal's Ctrl-C from reaching the browser before the run has made its report.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func killGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
