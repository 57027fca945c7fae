//go:build unix

package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/setup"
)

func (c *cli) initCommand() *cobra.Command {
	var skill bool
	command := c.projectCommand("init", "Set the project up: config, workspace and .gitignore", func(ctx context.Context, project *client.Laptop, _ string) error {
		return setup.Init(ctx, project.Dir, skill, os.Stdout)
	})
	command.Flags().BoolVar(&skill, "skill", false, "also add a skill that tells coding agents when to audit, act and verify")
	return command
}

func (c *cli) doctorCommand() *cobra.Command {
	return c.projectCommand("doctor", "Check this machine and project, and say how to fix what is wrong", func(ctx context.Context, project *client.Laptop, _ string) error {
		if !setup.Doctor(ctx, project, os.Stdout) {
			return exitFault
		}
		return nil
	})
}
