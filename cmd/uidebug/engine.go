//go:build unix

package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/uidebug/uidebug/internal/engine"
	"github.com/uidebug/uidebug/internal/engine/server"
)

func engineCommand() *cobra.Command {
	var idle time.Duration
	command := &cobra.Command{
		Use: "engine", Short: "Run the embedded Temporal server; other commands start it when they need it", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			e, err := engine.Find()
			if err != nil {
				return err
			}
			return server.Serve(cmd.Context(), e, idle)
		},
	}
	command.Flags().DurationVar(&idle, "idle", 10*time.Minute, "exit when no client has been connected for this long")
	command.AddCommand(&cobra.Command{
		Use: "stop", Short: "Stop the engine", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			e, err := engine.Find()
			if err != nil {
				return err
			}
			was, err := e.Stop(cmd.Context())
			if err == nil {
				said := "The engine was not running."
				if was {
					said = "The engine is stopped."
				}
				fmt.Println(said)
			}
			return err
		},
	})
	return command
}
