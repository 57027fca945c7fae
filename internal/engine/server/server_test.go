package server_test

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/uidebug/uidebug/internal/engine"
	"github.com/uidebug/uidebug/internal/engine/server"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/secrets/seal"
)

func TestTheEngineIsPrivateSingleAndLeavesWhenIdle(t *testing.T) {
	t.Setenv("UIDEBUG_HOME", t.TempDir())
	ctx := context.Background()
	e, err := engine.Find()
	if err != nil {
		t.Fatal(err)
	}
	early := e.ClientsLock()
	if err := early.RLock(); err != nil {
		t.Fatal(err)
	}
	left := make(chan error, 1)
	go func() { left <- server.Serve(ctx, e, 200*time.Millisecond) }()
	fixture.Eventually(t, "it is up", func() bool { _, up := e.Running(); return up })
	key, err := seal.Users()
	if err != nil {
		t.Fatal(err)
	}
	connection, err := engine.Connect(ctx, slog.New(slog.DiscardHandler), nil, key)
	if err != nil || early.Close() != nil {
		t.Fatal(err)
	}
	if err := server.Serve(ctx, e, time.Second); !errors.Is(err, server.ErrRunning) {
		t.Errorf("a second engine gave %v", err)
	}

	info, up := e.Running()
	stranger, err := tls.Dial("tcp", info.Address, &tls.Config{InsecureSkipVerify: true, NextProtos: []string{"h2"}})
	if err == nil {
		_, err = stranger.Read(make([]byte, 1))
	}
	if folder, _ := os.Stat(e.Path("")); !up || err == nil || folder.Mode().Perm() != 0o700 {
		t.Errorf("up: %v; a client with no key got %v; the folder is %v", up, err, folder.Mode())
	}
	connection.Close()
	if err := <-left; err != nil {
		t.Error(err)
	}
}
