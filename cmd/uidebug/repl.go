//go:build unix

package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/repl"
	"github.com/uidebug/uidebug/internal/run"
)

func (c *cli) replCommand() *cobra.Command {
	request := client.Request{Mode: string(run.Manual)}
	command := &cobra.Command{
		Use: "repl [URL]", Short: "Drive an app by hand, a step a line",
		Long: "Drive an app by hand, on a terminal or from piped lines.\n\n" + repl.Help,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return c.withProject(cmd.Context(), func(project *client.Laptop) error {
				sayAwaited(project, request)
				doc, failures, err := repl.Run(cmd.Context(), project, request, os.Stdin, os.Stdout)
				if err != nil {
					return err
				}
				terminal(os.Stdout).Result(doc)
				// Piped lines are a script, whose caller must hear of one that failed.
				if err := statusOf(cmd.Context(), doc); err != nil || failures == 0 || isTerminal(os.Stdin) {
					return err
				}
				return exitNoVerdict
			})
		},
	}
	targetFlags(command, &request)
	return command
}
