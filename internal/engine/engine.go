// Package engine starts, finds and stops the embedded Temporal server: one detached process per user.
// The server itself is in the server subpackage, so that only the main program links it.
package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/uidebug/uidebug/internal/atomicfile"
	"github.com/uidebug/uidebug/internal/statedir"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Namespace is the engine's only Temporal namespace.
const Namespace = "default"

// ServerVersion names the engine's folder. The server cannot migrate its schema, so each version has its own files,
// and an older binary keeps its own engine during an upgrade.
const ServerVersion = "1.32.1"

const (
	startLimit = 30 * time.Second
	pollEvery  = 5 * time.Millisecond
)

// Engine is the folder in which one engine keeps its files.
type Engine struct{ dir string }

// Info says where a running engine listens.
type Info struct {
	Address string `json:"address"`
	PID     int    `json:"pid"`
}

// Find returns this user's engine, running or not.
func Find() (*Engine, error) {
	dir, err := statedir.Dir()
	if err != nil {
		return nil, err
	}
	e := &Engine{dir: filepath.Join(dir, "engine-"+ServerVersion)}
	if err := os.MkdirAll(e.dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the engine's folder: %w; set UIDEBUG_HOME to a writable folder", err)
	}
	return e, nil
}

// Path returns the path of one of the engine's files.
func (e *Engine) Path(name string) string { return filepath.Join(e.dir, name) }

// ServerLock is held by the engine process for as long as it lives.
func (e *Engine) ServerLock() *flock.Flock { return flock.New(e.Path("server.lock")) }

// ClientsLock is shared by every connected client. The engine is idle while it can take it alone.
func (e *Engine) ClientsLock() *flock.Flock { return flock.New(e.Path("clients.lock")) }

// Announce publishes the address of the engine that holds ServerLock.
func (e *Engine) Announce(info Info) error {
	data, err := json.Marshal(info)
	if err != nil {
		return err
	}
	return atomicfile.Write(e.Path("engine.json"), data, 0o600)
}

// Withdraw undoes Announce.
func (e *Engine) Withdraw() { _ = os.Remove(e.Path("engine.json")) }

// Running returns the live engine's address, if there is one and it is ready.
func (e *Engine) Running() (Info, bool) {
	var info Info
	data, err := os.ReadFile(e.Path("engine.json"))
	if err != nil || json.Unmarshal(data, &info) != nil {
		return info, false
	}
	return info, e.alive()
}

func (e *Engine) alive() bool {
	lock := e.ServerLock()
	free, err := lock.TryRLock()
	if free {
		_ = lock.Unlock()
	}
	return err == nil && !free
}

// Dial connects to the engine, and starts it first if it is not running. As gRPC's dialer it also brings back an
// engine that was killed in mid-run.
func (e *Engine) Dial(ctx context.Context) (net.Conn, error) {
	if conn, ok := e.tryDial(ctx); ok {
		return conn, nil
	}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	starting := flock.New(e.Path("start.lock"))
	if _, err := starting.TryLockContext(ctx, pollEvery); err != nil {
		return nil, fmt.Errorf("waiting for another process to start the engine: %w", err)
	}
	defer starting.Close()

	var exited <-chan error
	for tries := 0; ; {
		if conn, ok := e.tryDial(ctx); ok {
			return conn, nil
		}
		if exited == nil && !e.alive() {
			// A second try covers a port that was taken between our choosing it and the server binding it.
			if tries++; tries > 2 {
				return nil, fmt.Errorf("the engine did not start: %s (its log is %s)", e.lastWords(), e.Path("engine.log"))
			}
			var err error
			if exited, err = e.spawn(); err != nil {
				return nil, fmt.Errorf("cannot start the engine: %w", err)
			}
		}
		select {
		case <-exited:
			exited = nil
		case <-time.After(pollEvery):
		case <-ctx.Done():
			return nil, fmt.Errorf("the engine is not answering (%w); run `uidebug engine stop` and try again", ctx.Err())
		}
	}
}

func (e *Engine) tryDial(ctx context.Context) (net.Conn, bool) {
	info, ok := e.Running()
	if !ok {
		return nil, false
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", info.Address)
	return conn, err == nil
}

func (e *Engine) spawn() (<-chan error, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	log, err := os.OpenFile(e.Path("engine.log"), os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	e.Withdraw()
	cmd := exec.Command(self, "engine")
	// The engine outlives its first caller and serves the others, so it gets none of that caller's keys.
	cmd.Env = []string{"UIDEBUG_HOME=" + filepath.Dir(e.dir)}
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = e.dir, log, log, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	return exited, nil
}

func (e *Engine) lastWords() string {
	data, _ := os.ReadFile(e.Path("engine.log"))
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")
	return cmp.Or(textfmt.Clip(textfmt.Line(lines[len(lines)-1]), 400), "it could not even say why; is the disk full? UIDEBUG_HOME moves its folder")
}

// Stop ends the engine and waits until it is gone. It reports whether one was running.
func (e *Engine) Stop(ctx context.Context) (bool, error) {
	info, ok := e.Running()
	if !ok {
		return false, nil
	}
	process, err := os.FindProcess(info.PID)
	if err != nil {
		return true, err
	}
	// Every acknowledged write is already in its file, and an orderly shutdown waits seconds for long polls.
	if err := process.Kill(); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return true, fmt.Errorf("cannot stop the engine (pid %d): %w", info.PID, err)
	}
	for {
		if now, ok := e.Running(); !ok || now.PID != info.PID {
			return true, nil
		}
		select {
		case <-ctx.Done():
			return true, ctx.Err()
		case <-time.After(pollEvery):
		}
	}
}
