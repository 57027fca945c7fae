//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/uidebug/uidebug/internal/record/ci/github"
)

// commentCommand is the Action's last step.
func commentCommand() *cobra.Command {
	var comment github.Comment
	command := &cobra.Command{
		Use: "comment SUMMARY", Short: "Put a summary.md on a pull request, in place of the job's last one", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			api := github.API{URL: os.Getenv("GITHUB_GRAPHQL_URL"), Token: os.Getenv("GITHUB_TOKEN")}
			switch comment.Repository = os.Getenv("GITHUB_REPOSITORY"); {
			case api.URL == "" || comment.Repository == "":
				return errors.New("this works only in a job of GitHub Actions, which sets GITHUB_GRAPHQL_URL and GITHUB_REPOSITORY")
			case api.Token == "":
				return errors.New("the job has no token for GitHub")
			}
			summary, err := os.ReadFile(args[0])
			if err != nil {
				return err
			}
			comment.Markdown = string(summary)
			did, err := api.Publish(cmd.Context(), comment)
			if err == nil {
				fmt.Println(did)
			}
			return err
		},
	}
	flags := command.Flags()
	flags.IntVar(&comment.PullRequest, "pull-request", 0, "its number")
	flags.StringVar(&comment.Commit, "commit", "", "the head that the run was about")
	flags.StringVar(&comment.Job, "job", "", "the job's name")
	flags.StringVar(&comment.Key, "key", "", "what tells this run from the job's others")
	_ = command.MarkFlagRequired("pull-request")
	return command
}
