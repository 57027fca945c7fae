package engine

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"time"

	"go.temporal.io/sdk/client"
	"google.golang.org/grpc"
)

// ErrUnreachable is a failure to connect to an outside Temporal that may pass.
var ErrUnreachable = errors.New("cannot reach Temporal")

func setting(name string) string { return os.Getenv("UIDEBUG_TEMPORAL_" + name) }

// Outside reports whether the environment names a Temporal to use in place of the engine.
func Outside() bool { return setting("ADDRESS") != "" }

// CurrentNamespace is the namespace that Connect uses.
func CurrentNamespace() string {
	if !Outside() {
		return Namespace
	}
	return cmp.Or(setting("NAMESPACE"), Namespace)
}

func connectOutside(ctx context.Context, options client.Options) (*Connection, error) {
	secure, err := outsideTLS()
	if err != nil {
		return nil, err
	}
	options.HostPort, options.Namespace = setting("ADDRESS"), CurrentNamespace()
	// A worker that is slow to reconnect after Temporal restarts loses its runs to other workers.
	options.ConnectionOptions = client.ConnectionOptions{TLS: secure, DialOptions: []grpc.DialOption{reconnecting(time.Second)}}
	if key := setting("API_KEY"); key != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(key)
	}
	c, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("%w at %s (UIDEBUG_TEMPORAL_ADDRESS): %w", ErrUnreachable, options.HostPort, err)
	}
	return &Connection{Client: c, release: func() error { return nil }}, nil
}

// outsideTLS returns nil, for a plain connection, unless a key or one of the TLS settings is there.
func outsideTLS() (*tls.Config, error) {
	ca, cert, key, name := setting("TLS_CA"), setting("TLS_CERT"), setting("TLS_KEY"), setting("TLS_SERVER_NAME")
	if ca+cert+key+name+setting("API_KEY") == "" {
		return nil, nil
	}
	secure := &tls.Config{ServerName: name, MinVersion: tls.VersionTLS12}
	if ca != "" {
		secure.RootCAs = x509.NewCertPool()
		if data, _ := os.ReadFile(ca); !secure.RootCAs.AppendCertsFromPEM(data) {
			return nil, fmt.Errorf("UIDEBUG_TEMPORAL_TLS_CA is %q, which is not a file of PEM certificates", ca)
		}
	}
	if cert+key != "" {
		pair, err := tls.LoadX509KeyPair(cert, key)
		if err != nil {
			return nil, fmt.Errorf("UIDEBUG_TEMPORAL_TLS_CERT and UIDEBUG_TEMPORAL_TLS_KEY must name a certificate and its key: %w", err)
		}
		secure.Certificates = []tls.Certificate{pair}
	}
	return secure, nil
}
