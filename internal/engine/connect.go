package engine

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"time"

	"go.temporal.io/sdk/client"
	sdklog "go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"

	"github.com/uidebug/uidebug/internal/secrets/seal"
)

// Connection is a Temporal client of the engine. The engine stays up while one is open.
type Connection struct {
	client.Client
	release func() error
}

// Connect opens a connection to the Temporal that the environment names, or else to this user's engine, which it
// starts if need be. key seals the payloads. metrics may be nil.
func Connect(ctx context.Context, logger *slog.Logger, metrics client.MetricsHandler, key *seal.Key) (*Connection, error) {
	options := client.Options{Logger: sdklog.NewStructuredLogger(slog.New(quieter{logger.Handler()})), MetricsHandler: metrics, DataConverter: Converter(key)}
	// A lost worker's last heartbeat comes inside a failure, and is sealed like any payload.
	options.FailureConverter = temporal.NewDefaultFailureConverter(temporal.DefaultFailureConverterOptions{DataConverter: options.DataConverter})
	if Outside() {
		return connectOutside(ctx, options)
	}
	e, err := Find()
	if err != nil {
		return nil, err
	}
	inUse := e.ClientsLock()
	if err := inUse.RLock(); err != nil {
		return nil, fmt.Errorf("cannot lock the engine's folder: %w", err)
	}
	c, err := e.connect(ctx, options)
	if err != nil {
		_ = inUse.Close()
		return nil, err
	}
	return &Connection{Client: c, release: inUse.Close}, nil
}

func (e *Engine) connect(ctx context.Context, options client.Options) (client.Client, error) {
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
	options.HostPort, options.Namespace = "passthrough:///"+serverName, Namespace
	options.ConnectionOptions = client.ConnectionOptions{TLS: tlsConfig, DialOptions: []grpc.DialOption{
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return e.Dial(ctx) }), reconnecting(5 * time.Second),
	}}
	c, err := client.DialContext(ctx, options)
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

func reconnecting(mostDelay time.Duration) grpc.DialOption {
	return grpc.WithConnectParams(grpc.ConnectParams{
		Backoff: backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, MaxDelay: mostDelay}, MinConnectTimeout: startLimit,
	})
}

// quieter shows the SDK's routine lines only where debugging lines are shown.
type quieter struct{ slog.Handler }

func (q quieter) Enabled(ctx context.Context, level slog.Level) bool {
	if level == slog.LevelInfo {
		level = slog.LevelDebug
	}
	return q.Handler.Enabled(ctx, level)
}

func (q quieter) WithAttrs(attributes []slog.Attr) slog.Handler {
	return quieter{q.Handler.WithAttrs(attributes)}
}
