//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// projectCommand makes a command that takes at most a run's id.
func (c *cli) projectCommand(use, short string, do func(ctx context.Context, project *client.Laptop, id string) error) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.MaximumNArgs(strings.Count(use, "[ID]"))}
	command.RunE = func(cmd *cobra.Command, args []string) error {
		return c.withProject(cmd.Context(), func(project *client.Laptop) error { return do(cmd.Context(), project, append(args, "")[0]) })
	}
	return command
}

func statusWord(doc *finding.Document) string {
	if doc.Reason != "" {
		return fmt.Sprintf("%s (%s)", doc.Status, doc.Reason)
	}
	return doc.Status
}

func (c *cli) statusCommand() *cobra.Command {
	return c.projectCommand("status", "Show the project's open runs, or else its last", func(ctx context.Context, project *client.Laptop, _ string) error {
		open, err := project.OpenRuns(ctx)
		if err != nil {
			return err
		}
		if len(open) == 0 {
			fmt.Println("No run is open.")
			open = []client.Run{{}}
		}
		for _, r := range open {
			doc, err := project.Findings(ctx, r.ID, 0, nil)
			if errors.Is(err, client.ErrNoRun) {
				return nil
			} else if err != nil {
				return err
			}
			fmt.Printf("%s  %s  %s %s\n  %s, %s, %s", doc.SessionID, statusWord(doc), doc.Mode, textfmt.Line(doc.URL),
				textfmt.Count(len(doc.Steps), "step"), textfmt.Count(len(doc.Bugs), "bug"), textfmt.Count(len(doc.Visual), "visual fault"))
			if r.PID != 0 {
				fmt.Printf("; held by process %d", r.PID)
			}
			fmt.Println()
			for _, line := range []string{doc.Goal, doc.Summary} {
				if line != "" {
					fmt.Println(" ", textfmt.Clip(textfmt.Line(line), 400))
				}
			}
		}
		return nil
	})
}

func (c *cli) stopCommand() *cobra.Command {
	return c.projectCommand("stop [ID]", "End the project's open runs, or one of them", func(ctx context.Context, project *client.Laptop, id string) error {
		open, err := project.OpenRuns(ctx)
		if id != "" {
			open = []client.Run{{}}
			open[0].ID = id
		}
		if len(open) == 0 && err == nil {
			fmt.Println("No run is open.")
		}
		for _, r := range open {
			if _, err := project.End(ctx, r.ID, "the run was ended with `uidebug stop`"); err != nil {
				return err
			}
			fmt.Println("Ended", r.ID)
		}
		return err
	})
}

func (c *cli) runsCommand() *cobra.Command {
	return c.projectCommand("runs", "List the project's runs, newest first", func(ctx context.Context, project *client.Laptop, _ string) error {
		shelf, err := project.Shelf()
		if err != nil {
			return err
		}
		if len(shelf.IDs()) == 0 {
			fmt.Println("This project has no runs yet.")
			return nil
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		_, _ = fmt.Fprintln(table, "RUN\tSTATUS\tFINDINGS\tMODE\tURL")
		for _, id := range slices.Backward(shelf.IDs()) {
			doc, err := project.Findings(ctx, id, 0, nil)
			if err != nil {
				doc = &finding.Document{Status: "unreadable"}
			}
			_, _ = fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\n", id, statusWord(doc), len(doc.Findings()), doc.Mode, textfmt.Line(doc.URL))
		}
		return table.Flush()
	})
}

func (c *cli) reportCommand() *cobra.Command {
	return c.projectCommand("report [ID]", "Open a run's report, and print its path", func(ctx context.Context, project *client.Laptop, id string) error {
		doc, err := project.Findings(ctx, id, 0, nil)
		if err != nil {
			return err
		}
		if doc.Status == finding.Running {
			return fmt.Errorf("the run %s is still going, and has no report yet; `uidebug stop` ends it", doc.SessionID)
		}
		shelf, err := project.Shelf()
		if err != nil {
			return err
		}
		// The folder may have been moved since the run wrote its own path.
		path := shelf.Folder(doc.SessionID).Path(evidence.Report)
		fmt.Println(path)
		if opener := map[string]string{"darwin": "open", "linux": "xdg-open"}[runtime.GOOS]; isTerminal(os.Stdout) {
			_ = exec.Command(opener, path).Start() // With no desktop, the path is all there is to give.
		}
		return nil
	})
}
