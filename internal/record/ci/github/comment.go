package github

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"html"
	"strings"
	"time"

	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	listComments = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    id headRefOid
    comments(first: 100, after: $after) { nodes { id body viewerDidAuthor } pageInfo { hasNextPage endCursor } }
  } }
}`
	addComment    = `mutation($id: ID!, $body: String!) { addComment(input: {subjectId: $id, body: $body}) { clientMutationId } }`
	updateComment = `mutation($id: ID!, $body: String!) { updateIssueComment(input: {id: $id, body: $body}) { clientMutationId } }`

	tries = 3
)

// Comment is what one job has to say on a pull request. Each job has a comment of its own, so that jobs which end at
// the same time cannot undo each other's edits.
type Comment struct {
	// Repository is "owner/name".
	Repository  string
	PullRequest int
	// Job names the job to a reader, and Key tells the comment from others with that name.
	Job, Key string
	// Commit is the pull request's head as the job saw it.
	Commit   string
	Markdown string
}

// marker begins the comment, and is followed by its commit.
func (c Comment) marker() string {
	return fmt.Sprintf("<!-- uidebug %.8x ", sha256.Sum256([]byte(c.Job+"\x00"+c.Key)))
}

func (c Comment) body() string {
	about := strings.TrimSpace(textfmt.Clip(textfmt.Line(c.Job), 200))
	if about != "" {
		about = " by <code>" + html.EscapeString(about) + "</code>"
	}
	if c.Commit != "" {
		about += " for " + html.EscapeString(c.Commit)
	}
	return fmt.Sprintf("%s%s -->\n%s\n\n<p><sub>Written%s. Each run updates it.</sub></p>\n", c.marker(), html.EscapeString(c.Commit), strings.TrimSpace(c.Markdown), about)
}

// Publish writes the comment in place of the job's last one, and says what it did.
func (a API) Publish(ctx context.Context, c Comment) (did string, err error) {
	for try := 1; ; try++ {
		// Each try looks again, since a comment may have been made though its answer was lost.
		if did, err = a.publish(ctx, c); !errors.Is(err, errPassing) || try == tries {
			return did, err
		}
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(time.Duration(try) * time.Second):
		}
	}
}

type posted struct {
	ID, Body        string
	ViewerDidAuthor bool
}

func (a API) publish(ctx context.Context, c Comment) (string, error) {
	pull, head, own, err := a.find(ctx, c)
	if err != nil {
		return "", err
	}
	if len(own) == 0 {
		return "The comment was made.", a.call(ctx, addComment, map[string]any{"id": pull, "body": c.body()}, nil)
	}
	if cmp.Or(c.Commit, head) != head && strings.HasPrefix(own[0].Body, c.marker()+head+" ") {
		return "The comment is about a newer commit, and was left as it is.", nil
	}
	// There are two only if two runs of the job made their first at the same time. Neither may keep an old verdict.
	for _, comment := range own {
		err = errors.Join(err, a.call(ctx, updateComment, map[string]any{"id": comment.ID, "body": c.body()}, nil))
	}
	return "The comment was updated.", err
}

// find returns the pull request's id, its head, and the job's comments on it. Anybody can copy a marker, but not its author.
func (a API) find(ctx context.Context, c Comment) (id, head string, own []posted, err error) {
	owner, name, _ := strings.Cut(c.Repository, "/")
	variables := map[string]any{"owner": owner, "name": name, "number": c.PullRequest}
	for {
		var data struct {
			Repository struct {
				PullRequest struct {
					ID, HeadRefOid string
					Comments       struct {
						Nodes    []posted
						PageInfo struct {
							HasNextPage bool
							EndCursor   string
						}
					}
				}
			}
		}
		if err := a.call(ctx, listComments, variables, &data); err != nil {
			return "", "", nil, err
		}
		pull := data.Repository.PullRequest
		for _, comment := range pull.Comments.Nodes {
			if comment.ViewerDidAuthor && strings.HasPrefix(comment.Body, c.marker()) {
				own = append(own, comment)
			}
		}
		if variables["after"] = pull.Comments.PageInfo.EndCursor; !pull.Comments.PageInfo.HasNextPage {
			return pull.ID, pull.HeadRefOid, own, nil
		}
	}
}
