//go:build unix

// Command uidebug drives an app's UI and reports what is broken, with proof.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"go.temporal.io/sdk/worker"
	"golang.org/x/term"

	"github.com/uidebug/uidebug/internal/appserver"
	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/record/report"
	"github.com/uidebug/uidebug/internal/targets"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/workers"
)

// Exit statuses other than 0.
const (
	exitFault       exitStatus = 1
	exitNoVerdict   exitStatus = 2
	exitInterrupted exitStatus = 130
)

// closeLimit is how long the runs of a process that is exiting get to write their reports.
const closeLimit = 30 * time.Second

// exitStatus ends a command that has already said why.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func main() {
	// The heap is small and mostly static, so at the default a collection interrupts almost every call.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
	// Left to itself, Temporal's worker names the program by a hash of its file, which takes longer than all else in a start.
	worker.SetBinaryChecksum(version())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A second interrupt is not caught, unless it is the echo of the first: npm passes on what the terminal sent to both.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	// A reader that goes away must not kill us before the runs are reported.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	err := newRoot().ExecuteContext(ctx)
	var status exitStatus
	switch {
	case err == nil, errors.As(err, &status):
	case ctx.Err() != nil:
		status = exitInterrupted
	default:
		fmt.Fprintln(os.Stderr, "uidebug:", textfmt.Lines(err.Error()))
		status = exitNoVerdict
	}
	os.Exit(int(status))
}

// cli is what all commands share.
type cli struct{ dir string }

func newRoot() *cobra.Command {
	c := &cli{}
	root := &cobra.Command{
		Use: "uidebug", Short: "Drive an app's UI and report what is broken, with proof", Version: version(),
		SilenceUsage: true, SilenceErrors: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if isTerminal(os.Stdin) {
				return cmd.Help()
			}
			return c.serveMCP(cmd.Context())
		},
	}
	root.PersistentFlags().StringVar(&c.dir, "dir", ".", "the project's folder")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		c.runCommand(), c.verifyCommand(), c.replCommand(), exportCommand(), c.mcpCommand(), c.demoCommand(), c.initCommand(), c.doctorCommand(),
		c.statusCommand(), c.stopCommand(), c.runsCommand(), c.reportCommand(), c.pairCommand(), c.bridgeCommand(), engineCommand(), serveCommand(), workerCommand(), commentCommand(),
		&cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, Run: func(*cobra.Command, []string) { fmt.Println("uidebug", version()) }},
	)
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// withProject calls f with a client of the project, and afterwards ends the runs that it left open.
func (c *cli) withProject(ctx context.Context, f func(*client.Laptop) error) error {
	project, err := client.New(c.dir, func(ctx context.Context) (client.Backend, error) {
		logs := io.Discard
		if os.Getenv("UIDEBUG_DEBUG") != "" {
			logs = os.Stderr
		}
		return workers.StartLocal(ctx, slog.New(slog.NewTextHandler(logs, nil)))
	})
	if err != nil {
		return err
	}
	project.Awaited = func(target, url string) string { return targets.Awaited(project.Dir, target, url) }
	project.Ahead = targets.Ahead
	project.Running = func(ctx context.Context) (string, error) {
		address, err := appserver.Find(ctx, project.Dir)
		if err == nil {
			fmt.Fprintln(os.Stderr, "uidebug: this project's server is at", address)
		}
		return address, err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeLimit)
		defer cancel()
		project.Close(ctx)
	}()
	return f(project)
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func terminal(f *os.File) *report.Terminal {
	return &report.Terminal{Out: f, Color: isTerminal(f) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// firstTarget returns the project's first target of an adapter, if it has one.
func (c *cli) firstTarget(adapter string) (t config.Target, err error) {
	settings, err := config.Load(c.dir)
	if err != nil {
		return t, err
	}
	for _, e := range settings.Targets {
		if e.Value.Adapter == adapter {
			return e.Value, nil
		}
	}
	return t, nil
}
