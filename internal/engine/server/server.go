// Package server runs the embedded Temporal server on SQLite. It is the only package that imports the server.
package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/primitives"

	"github.com/uidebug/uidebug/internal/engine"
)

// ErrRunning means that another process is already this user's engine.
var ErrRunning = errors.New("the engine is already running")

// Serve runs the engine until ctx ends or no client has been connected for the idle time. The process should exit
// when it returns: the server is left as it is, since every acknowledged write is already in its file.
func Serve(ctx context.Context, e *engine.Engine, idle time.Duration) error {
	lock := e.ServerLock()
	// Clients take the lock for an instant to see whether an engine is alive.
	tryCtx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	if ok, _ := lock.TryLockContext(tryCtx, 2*time.Millisecond); !ok {
		return ErrRunning
	}
	e.Withdraw()

	addresses, err := start(ctx, e)
	if err != nil {
		return err
	}
	if err := e.Announce(engine.Info{Address: addresses[primitives.FrontendService], PID: os.Getpid()}); err != nil {
		return err
	}
	waitUntilIdle(ctx, e, idle)
	e.Withdraw()
	runtime.KeepAlive(lock) // The process's exit releases it, not the collector.
	return nil
}

func start(ctx context.Context, e *engine.Engine) (map[primitives.ServiceName]string, error) {
	tlsConfig, err := e.TLS()
	if err != nil {
		return nil, err
	}
	store, err := openStore(e.Path("temporal.db"))
	if err != nil {
		return nil, err
	}
	cfg, addresses, err := serverConfig(store)
	if err != nil {
		return nil, err
	}
	hosts := map[primitives.ServiceName]static.Hosts{}
	for name, address := range addresses {
		hosts[name] = static.SingleLocalHost(address)
	}
	logger := log.NewZapLogger(log.BuildZapLogger(log.Config{Level: "error"}))
	if err := enrol(ctx, cfg, logger); err != nil {
		return nil, fmt.Errorf("preparing the engine's database: %w", err)
	}
	return addresses, startServices(cfg, hosts, mutualTLS{tlsConfig}, logger)
}

func waitUntilIdle(ctx context.Context, e *engine.Engine, idle time.Duration) {
	tick := time.NewTicker(min(idle/4, 2*time.Second))
	defer tick.Stop()
	for lastUsed := time.Now(); time.Since(lastUsed) < idle; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		if _, err := os.Stat(e.Path("server.lock")); err != nil {
			return // The folder was deleted, so no client can find this engine again.
		}
		clients := e.ClientsLock()
		if alone, _ := clients.TryLock(); alone {
			_ = clients.Unlock()
		} else {
			lastUsed = time.Now()
		}
	}
}
