package github_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/ci/github"
	"github.com/uidebug/uidebug/internal/record/report"
)

func comment(job, commit, text string) github.Comment {
	return github.Comment{Repository: fixture.Repository, PullRequest: fixture.PullRequest, Job: job, Commit: commit, Markdown: text}
}

func publish(t *testing.T, hub *fixture.GitHub, author string, c github.Comment, did string) {
	t.Helper()
	said, err := github.API{URL: hub.URL, Token: author + ":write"}.Publish(t.Context(), c)
	if err != nil || !strings.Contains(said, did) {
		t.Fatalf("want %q, got %q, %v", did, said, err)
	}
}

func TestEachJobUpdatesItsOwnCommentAndNoOther(t *testing.T) {
	t.Parallel()
	hub := fixture.NewGitHub(t, slices.Repeat([]fixture.Comment{{Author: "bot", Body: "Another tool's comment"}}, 230)...)
	// The same words by another author, as when a person copies the comment.
	publish(t, hub, "person", comment("ui", "", "theirs"), "made")
	others := hub.Comments()
	phone := comment("ui", "", "phone")
	phone.Key = "390x844"
	for _, did := range []string{"made", "updated"} {
		publish(t, hub, "bot", comment("ui", "", "desktop was "+did), did)
		publish(t, hub, "bot", comment("admin --> <b>", "", "admin was "+did), did)
		publish(t, hub, "bot", phone, did)
	}
	all := hub.Comments()
	if len(all) != len(others)+3 || !slices.Equal(all[:len(others)], others) {
		t.Fatalf("the comments end in %v", all[230:])
	}
	fixture.Match(t, all[231].Body, "desktop was updated.*<code>ui</code>", "!made")
	fixture.Match(t, all[232].Body, "admin was updated.*admin --&gt; &lt;b&gt;")
}

func TestASlowRunOfAnOlderCommitLeavesTheNewerVerdict(t *testing.T) {
	t.Parallel()
	hub := fixture.NewGitHub(t)
	hub.Push("ccc")
	publish(t, hub, "bot", comment("ui", "aaa", "first"), "made")
	publish(t, hub, "bot", comment("ui", "bbb", "second"), "updated")
	publish(t, hub, "bot", comment("ui", "ccc", "third"), "updated")
	publish(t, hub, "bot", comment("ui", "ccc", "Failed"), "updated")
	publish(t, hub, "bot", comment("ui", "bbb", "Passed"), "newer commit")
	fixture.Match(t, hub.Comments()[0].Body, "Failed.*for ccc")
}

func TestALostAnswerMakesNoSecondComment(t *testing.T) {
	t.Parallel()
	hub := fixture.NewGitHub(t)
	hub.LoseAnswer()
	publish(t, hub, "bot", comment(strings.Repeat("<", 5000), strings.Repeat("a", 64), strings.Repeat("x", report.MaxSummary)), "updated")
	if n := len(hub.Comments()); n != 1 {
		t.Errorf("there are %d comments", n)
	}
}

func TestARefusalSaysWhy(t *testing.T) {
	t.Parallel()
	hub := fixture.NewGitHub(t)
	if _, err := (github.API{URL: hub.URL, Token: "bot:read"}).Publish(t.Context(), comment("ui", "", "text")); !errors.Is(err, github.ErrReadOnly) {
		t.Errorf("a read-only token gives %v", err)
	}
	_, expired := github.API{URL: hub.URL, Token: "expired"}.Publish(t.Context(), comment("ui", "", "text"))
	_, unknown := github.API{URL: hub.URL, Token: "bot:write"}.Publish(t.Context(), github.Comment{Repository: fixture.Repository, PullRequest: 8})
	fixture.Match(t, errors.Join(expired, unknown).Error(), "401.*Bad credentials.*Could not resolve")
	if len(hub.Comments()) > 0 {
		t.Errorf("it made %v", hub.Comments())
	}
}
