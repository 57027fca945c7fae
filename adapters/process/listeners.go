package process

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
)

// This file is what the machine's processes listen on, as the system tells it. No port is connected to.

// Listener is a port at which one of this user's processes takes connections.
type Listener struct {
	PID int
	// Host is the address that it is bound to, and Dir the process's working folder.
	Host, Port, Dir string
}

// Listeners lists them, or none where the system does not say.
func Listeners(ctx context.Context) []Listener {
	if all, err := fromProc(); err == nil {
		return all
	}
	return fromLsof(ctx)
}

const listening = 10

func fromProc() (all []Listener, err error) {
	system, err := procfs.NewDefaultFS()
	if err != nil {
		return nil, err
	}
	v4, err := system.NetTCP() //nolint:staticcheck // Its successor is a netlink client.
	if err != nil {
		return nil, err
	}
	v6, _ := system.NetTCP6() //nolint:staticcheck // As above. A machine may have no IPv6.
	sockets := map[string]Listener{}
	for _, s := range slices.Concat(v4, v6) {
		if s.St == listening {
			sockets[fmt.Sprintf("socket:[%d]", s.Inode)] = Listener{Host: s.LocalAddr.String(), Port: fmt.Sprint(s.LocalPort)}
		}
	}
	processes, err := system.AllProcs()
	for _, p := range processes {
		open, _ := p.FileDescriptorTargets()
		for _, target := range open {
			if l, listens := sockets[target]; listens {
				l.PID = p.PID
				l.Dir, _ = p.Cwd()
				all = append(all, l)
			}
		}
	}
	return all, err
}

func fromLsof(ctx context.Context) (all []Listener) {
	// lsof writes a process's number on one line, and then each of its files on another.
	each := func(found func(pid int, name string), selection ...string) {
		listed, _ := exec.CommandContext(ctx, "lsof", append([]string{"-nPw", "-Fpn", "-a"}, selection...)...).Output()
		pid := 0
		for line := range strings.SplitSeq(string(listed), "\n") {
			if number, ok := strings.CutPrefix(line, "p"); ok {
				pid, _ = strconv.Atoi(number)
			} else if name, ok := strings.CutPrefix(line, "n"); ok {
				found(pid, name)
			}
		}
	}
	var pids []string
	each(func(pid int, name string) {
		if host, port, err := net.SplitHostPort(strings.Replace(name, "*", "0.0.0.0", 1)); err == nil {
			all, pids = append(all, Listener{PID: pid, Host: host, Port: port}), append(pids, strconv.Itoa(pid))
		}
	}, "-iTCP", "-sTCP:LISTEN")
	if len(all) == 0 {
		return nil
	}
	dirs := map[int]string{}
	each(func(pid int, name string) { dirs[pid] = name }, "-d", "cwd", "-p", strings.Join(pids, ","))
	for i := range all {
		all[i].Dir = dirs[all[i].PID]
	}
	return all
}

// Family returns the processes that the group's programs have started, and those programs. A task runner puts each task in
// a group of its own.
func (g *Group) Family(ctx context.Context) map[int]bool {
	family, parents := map[int]bool{}, parents(ctx)
	for pid := range parents {
		for above, depth := pid, 0; above > 1 && depth < 50 && !family[pid]; above, depth = parents[above], depth+1 {
			if g.Has(above) && above != g.guard.Process.Pid {
				family[pid] = true
			}
		}
	}
	return family
}

// parents gives each process's.
func parents(ctx context.Context) map[int]int {
	all := map[int]int{}
	processes, err := procfs.AllProcs()
	for _, p := range processes {
		if stat, err := p.Stat(); err == nil {
			all[p.PID] = stat.PPID
		}
	}
	if err == nil {
		return all
	}
	listed, _ := exec.CommandContext(ctx, "ps", "-A", "-o", "pid=,ppid=").Output()
	for line := range strings.Lines(string(listed)) {
		var pid, parent int
		if _, err := fmt.Sscan(line, &pid, &parent); err == nil {
			all[pid] = parent
		}
	}
	return all
}
