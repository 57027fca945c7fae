package engine

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"time"

	"go.temporal.io/sdk/client"
	sdklog "go.temporal.io/sdk/log"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
)

// Connection is a Temporal client of the engine. The engine stays up while one is open.
type Connection struct {
	client.Client
	release func() error
}

// Connect opens a connection to this user's engine, starting the engine if need be.
func Connect(ctx context.Context, logger *slog.Logger) (*Connection, error) {
	e, err := Find()
	if err != nil {
		return nil, err
	}
	inUse := e.ClientsLock()
	if err := inUse.RLock(); err != nil {
		return nil, fmt.Errorf("cannot lock the engine's folder: %w", err)
	}
	c, err := e.connect(ctx, logger)
	if err != nil {
		_ = inUse.Close()
		return nil, err
	}
	return &Connection{Client: c, release: inUse.Close}, nil
}

func (e *Engine) connect(ctx context.Context, logger *slog.Logger) (client.Client, error) {
	tlsConfig, err := e.TLS()
	if err != nil {
		return nil, err
	}
	// gRPC would bury the reason why the engine cannot start, so the first dial is ours.
	first, err := e.Dial(ctx)
	if err != nil {
		return nil, err
	}
	_ = first.Close()
	c, err := client.DialContext(ctx, client.Options{
		HostPort:  "passthrough:///" + serverName,
		Namespace: Namespace,
		Logger:    sdklog.NewStructuredLogger(logger),
		ConnectionOptions: client.ConnectionOptions{
			TLS: tlsConfig,
			DialOptions: []grpc.DialOption{
				grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return e.Dial(ctx) }),
				grpc.WithConnectParams(grpc.ConnectParams{
					Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, MaxDelay: 5 * time.Second},
					MinConnectTimeout: startLimit,
				}),
			},
		},
	})
	if err != nil {
		return nil, fmt.Errorf("cannot reach the engine: %w; run `uidebug engine stop` and try again", err)
	}
	return c, nil
}

// Close closes the connection and lets the engine go idle.
func (c *Connection) Close() {
	c.Client.Close()
	_ = c.release()
}
