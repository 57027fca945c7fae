//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/engine"
	"github.com/uidebug/uidebug/internal/secrets/seal"
	"github.com/uidebug/uidebug/internal/team/access"
	"github.com/uidebug/uidebug/internal/team/metrics"
	"github.com/uidebug/uidebug/internal/team/stall"
	"github.com/uidebug/uidebug/internal/team/store"
	"github.com/uidebug/uidebug/mcp"
	"github.com/uidebug/uidebug/workers"
)

// role is what the two processes of a team's service share.
type role struct {
	projects, listen string
	log              *slog.Logger
	store            store.Settings
	mux              *http.ServeMux
}

func newRole(command *cobra.Command, listen string) *role {
	r := &role{mux: http.NewServeMux()}
	command.Args = cobra.NoArgs
	command.Flags().StringVar(&r.projects, "projects", "", "the folder of the projects' configs, each NAME.json")
	command.Flags().StringVar(&r.listen, "listen", listen, "the address to listen on")
	command.PreRunE = func(*cobra.Command, []string) (err error) {
		level := slog.LevelInfo
		if os.Getenv("UIDEBUG_DEBUG") != "" {
			level = slog.LevelDebug
		}
		r.log = slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
		if info, err := os.Stat(r.projects); err != nil || !info.IsDir() {
			return fmt.Errorf("--projects must name a folder with a NAME.json for each project, and %q is none", r.projects)
		}
		if r.projects, err = filepath.Abs(r.projects); err == nil {
			r.store, err = store.FromEnv()
		}
		if err == nil && engine.Outside() && !store.Remote() {
			r.log.Warn("UIDEBUG_S3_ENDPOINT is not set, so all servers and workers must share one UIDEBUG_HOME")
		}
		return err
	}
	return r
}

// run answers HTTP at once, connects to Temporal for as long as that takes, and then calls work until ctx ends.
func (r *role) run(ctx context.Context, ready func(context.Context) error, work func(*engine.Connection) error) error {
	r.mux.Handle("GET /metrics", metrics.Handler())
	r.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	r.mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, request *http.Request) {
		asking, cancel := context.WithTimeout(request.Context(), 2*time.Second)
		defer cancel()
		if ready(asking) != nil {
			http.Error(w, "not ready: it is starting or stopping, or Temporal does not answer", http.StatusServiceUnavailable)
		} else if r.store.Check(asking) != nil {
			_, _ = fmt.Fprintln(w, "ready; the store does not answer, so evidence is delayed")
		} else {
			_, _ = fmt.Fprintln(w, "ready")
		}
	})
	key, err := seal.Teams()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", r.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	server := &http.Server{Handler: r.mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10}
	go func() { _ = stall.Serve(server, listener, stall.Limit) }()
	r.log.Info("listening", "address", listener.Addr().String(), "version", version())
	for {
		connection, err := engine.Connect(ctx, r.log, metrics.Temporal{}, key)
		switch {
		case ctx.Err() != nil:
			return server.Close()
		case errors.Is(err, engine.ErrUnreachable):
			r.log.Warn("waiting for Temporal", "error", err)
			time.Sleep(time.Second)
			continue
		case err != nil:
			return err
		}
		defer connection.Close()
		err = work(connection)
		// Calls in hand get a moment. One that is cut off is a read, or an update that its run still finishes.
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		_ = server.Shutdown(closing)
		return err
	}
}

func serveCommand() *cobra.Command {
	command := &cobra.Command{Use: "serve", Short: "Serve a team's projects over HTTP, at /mcp/<project>"}
	r, g, tokens := newRole(command, "127.0.0.1:8080"), &access.Gate{}, ""
	flags := command.Flags()
	flags.StringVar(&tokens, "tokens", "", `a file of "project token" lines; without one, only this machine is served`)
	flags.StringSliceVar(&g.Hosts, "allowed-host", nil, "a name that the server is called by (default: any, unless it listens on loopback)")
	flags.StringSliceVar((*[]string)(&g.Origins), "allowed-origin", nil, "the origin of a web page that may call the server")
	flags.IntVar(&g.Rate, "rate", 1000, "the requests a second that one project may make")
	command.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		ctx := cmd.Context()
		switch g.AnyHost = len(g.Hosts) == 0 && !access.IsLoopback(r.listen); {
		case g.Rate < 1:
			return errors.New("--rate must be at least 1")
		case tokens != "":
			if g.Tokens, err = access.ReadTokens(tokens, r.log); err != nil {
				return err
			}
		case !access.IsLoopback(r.listen) || len(g.Hosts) > 0:
			return errors.New("without --tokens the server answers only on loopback; give a tokens file, or --listen 127.0.0.1:8080")
		}
		limit, err := mcp.LimitFromEnv()
		if err != nil {
			return err
		}
		team := &client.Team{Projects: r.projects, Store: r.store, Namespace: engine.CurrentNamespace()}
		for _, name := range team.Names() {
			if err := team.Check(name); err != nil {
				r.log.Error("the project's runs will not start", "project", name, "error", err)
			}
		}
		(&mcp.Endpoint{Team: team, Gate: g, Version: version(), Limit: limit, Log: r.log}).Mount(r.mux)
		return r.run(ctx, func(asking context.Context) error { return cmp.Or(ctx.Err(), team.Ready(asking)) }, func(connection *engine.Connection) error {
			for team.Connected(connection.Client); ctx.Err() == nil; {
				counts, _ := team.Backlog(ctx)
				for capability, count := range counts {
					metrics.Backlog.WithLabelValues(capability).Set(float64(count))
				}
				select {
				case <-ctx.Done():
				case <-time.After(5 * time.Second):
				}
			}
			return nil
		})
	}
	return command
}

func workerCommand() *cobra.Command {
	command := &cobra.Command{Use: "worker", Short: "Take a team's runs, with what this host has"}
	r, w := newRole(command, "127.0.0.1:8081"), &workers.Team{Drain: 5 * time.Minute}
	flags := command.Flags()
	flags.IntVar(&w.Slots, "slots", runtime.GOMAXPROCS(0), "how many runs it holds at once")
	flags.StringSliceVar(&w.Labels, "label", nil, "a name by which a target's `host` can ask for this worker")
	flags.Var(seconds{&w.Drain}, "drain", "how long its runs get to finish after SIGTERM, before they move to other workers (default 5m)")
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		if w.Slots < 1 || slices.ContainsFunc(w.Labels, func(label string) bool { return !config.IsProjectName(label) }) {
			return errors.New("--slots must be at least 1, and a label is letters, digits and . _ -")
		}
		w.Projects, w.Store, w.Log = r.projects, r.store, r.log
		return r.run(cmd.Context(), w.Ready, func(connection *engine.Connection) error { return w.Run(cmd.Context(), connection.Client) })
	}
	return command
}
