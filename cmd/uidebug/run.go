//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfile"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// seconds is a flag that takes 300 or 5m.
type seconds struct{ into *time.Duration }

func (seconds) Type() string   { return "time" }
func (seconds) String() string { return "" }

func (s seconds) Set(text string) (err error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	if *s.into, err = time.ParseDuration(text); err != nil || *s.into <= 0 {
		return errors.New("write seconds, such as 300, or a time, such as 5m")
	}
	return nil
}

// targetFlags adds the flags of every command that starts a run.
func targetFlags(command *cobra.Command, request *client.Request) {
	flags := command.Flags()
	flags.StringVar(&request.Target, "target", "", "a target of the config")
	flags.StringVar(&request.As, "as", "", "a persona to sign in as")
	flags.StringVar(&request.Viewport, "viewport", "", "the window's size, such as 390x844")
	flags.StringVar(&request.Browser, "browser", "", "chromium or firefox; with chromium,firefox, both, marking what only one shows")
	flags.StringVar(&request.Device, "device", "", `a phone or tablet to be, such as "iPhone 15"`)
	flags.StringVar(&request.Start, "start", "", `a command that serves the app for the run, such as "npm run dev"`)
	flags.StringVar(&request.Lane, "lane", "", "a lock to share with other runs (default: one of its own)")
	flags.Var(seconds{&request.Timeout}, "timeout", "the time cap, such as 300 or 5m")
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 1 {
			return fmt.Errorf("%s is one argument too many: only the app's address goes without a flag; see --help", textfmt.Quote(args[1]))
		}
		return nil
	}
	command.PreRun = func(_ *cobra.Command, args []string) { request.URL = append(args, "")[0] }
}

func (c *cli) runCommand() *cobra.Command {
	var request client.Request
	var stepsFile string
	var criteria []string
	var asJSON, audit bool
	var job pipeline
	command := &cobra.Command{
		Use: "run [URL]", SuggestFor: []string{"audit", "check", "test"}, Short: "Debug an app once: audit it, pursue a goal, or follow steps",
		Long: "Debug an app once. With no goal and no steps, it is audited, which changes no data unless --writes is given.\n\nExit status: 0 passed, 1 the app has a fault, 2 no verdict, 130 interrupted.",
		Example: `  uidebug run localhost:3000
  uidebug run localhost:3000 --goal "add a lamp to the cart" --criteria 'testid=cart-count text "1"'
  uidebug run --start "npm run dev" --device "iPhone 15"
  uidebug run --target web --as admin --steps checkout.steps`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var refusal error
			if audit {
				request.Mode = string(run.Audit)
			}
			if request.Criteria = strings.Join(criteria, "\n"); cmd.Flags().Changed("steps") {
				request.Steps, refusal = readSteps(stepsFile)
			}
			if cmd.Flags().Changed("goal") && strings.TrimSpace(request.Goal) == "" {
				refusal = errors.New("--goal is empty")
			}
			doc, err := job.run(cmd.Context(), c, request, refusal)
			switch {
			case doc == nil:
			case asJSON:
				_, _ = os.Stdout.Write(doc.JSON())
				fmt.Fprintln(os.Stderr, textfmt.Line(doc.Summary))
			default:
				terminal(os.Stdout).Result(doc)
			}
			if err != nil {
				return err
			}
			return statusOf(cmd.Context(), doc)
		},
	}
	targetFlags(command, &request)
	job.addFlags(command)
	flags := command.Flags()
	flags.Var(seconds{&request.WaitFor}, "wait-for", "how long to wait for an app that is not up yet, such as 120s")
	flags.StringVar(&request.Goal, "goal", "", "what a model should do and check, in plain words")
	flags.StringArrayVar(&criteria, "criteria", nil, "what must hold for the goal to pass; one a line, or repeat the flag")
	flags.StringVar(&stepsFile, "steps", "", "a file of steps to follow (- is stdin)")
	flags.StringVar(&request.Widths, "widths", "", "check the layout across viewport widths, such as 320-1400")
	flags.StringVar(&request.Base, "base", "", "the address of the app before the change: say what differs, and fail only for what is new")
	flags.StringVar(&request.Changed, "changed", "", "a git ref, such as main: audit what differs from it, and say which changed lines ran")
	flags.BoolVar(&request.Writes, "writes", false, "let the audit change the app's data; only for data that you can lose")
	flags.BoolVar(&request.Faults, "faults", false, "have the audit also fail, empty and slow the app's reads")
	flags.BoolVar(&request.Look, "look", false, "have the audit also ask the vision model about each screen")
	flags.BoolVar(&request.Heal, "heal", false, "let the model repair a step's locator that no longer matches; never an expect")
	flags.BoolVar(&audit, "audit", false, "audit even a target that is attached")
	flags.BoolVar(&asJSON, "json", false, "print findings.json on stdout")
	return command
}

func readSteps(path string) (string, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return "", fmt.Errorf("cannot read the steps: %w", err)
		}
		defer file.Close()
	}
	text, err := textfile.Read(file)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	// An empty file must be refused as one, and not be taken for a request to audit.
	return text + "\n", nil
}

// runner is a project on this machine, or one of a team's endpoint.
type runner interface {
	Start(ctx context.Context, request client.Request) (client.Run, error)
	Findings(ctx context.Context, id string, wait time.Duration, progress func(*finding.Document)) (*finding.Document, error)
	End(ctx context.Context, id, why string) (string, error)
	OpenEvidence(ctx context.Context, id, key string) (io.ReadCloser, error)
}

// runToVerdict starts a run and shows its progress. An interrupt ends the run, which still has its findings.
func runToVerdict(ctx context.Context, project runner, request client.Request) (*finding.Document, error) {
	if local, ok := project.(*client.Laptop); ok {
		if settings, err := config.Load(local.Dir); err == nil && settings.Notice != "" {
			fmt.Fprintln(os.Stderr, "uidebug:", settings.Notice)
		}
	}
	request.Unattended = true
	sayAwaited(project, request)
	started, err := project.Start(ctx, request)
	if started.ID == "" {
		return nil, err
	}
	progress := terminal(os.Stderr)
	var doc *finding.Document
	if err == nil {
		doc, err = project.Findings(ctx, started.ID, request.Timeout+request.WaitFor+2*time.Hour, progress.Progress)
	}
	if err != nil {
		ctx = context.WithoutCancel(ctx)
		if _, err := project.End(ctx, started.ID, "the run was interrupted"); err != nil {
			return nil, err
		}
		if doc, err = project.Findings(ctx, started.ID, 0, nil); err != nil {
			return nil, err
		}
	}
	progress.Progress(doc)
	return doc, nil
}

func statusOf(ctx context.Context, doc *finding.Document) error {
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case doc.Status == finding.Passed:
		return nil
	case doc.Reason.AppFault():
		return exitFault
	}
	return exitNoVerdict
}

// sayAwaited tells the user what a start will wait for them to do.
func sayAwaited(project any, request client.Request) {
	if local, isLocal := project.(*client.Laptop); isLocal {
		if awaited := local.Awaited(request.Target, request.URL); awaited != "" {
			fmt.Fprintln(os.Stderr, "uidebug: waiting:", textfmt.Line(awaited))
		}
	}
}
