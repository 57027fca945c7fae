package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/evidence"
	"github.com/uidebug/uidebug/internal/finding"
)

const (
	resourcePrefix = "uidebug://runs/"
	// maxResource is the largest file that goes in one message.
	maxResource = 32 << 20
	maxLinks    = 8
)

var textTypes = map[string]string{".json": "application/json", ".html": "text/html", ".md": "text/markdown", ".log": "text/plain", ".steps": "text/plain"}

func mimeOf(key string) string {
	extension := path.Ext(key)
	return cmp.Or(textTypes[extension], map[string]string{".mp4": "video/mp4", ".jpg": "image/jpeg", ".png": "image/png"}[extension], "application/octet-stream")
}

func addResources(server *sdk.Server, project *client.Client) {
	template := &sdk.ResourceTemplate{Name: "evidence", URITemplate: resourcePrefix + "{session_id}/{+file}", Description: "A file in a run's folder"}
	server.AddResourceTemplate(template, func(_ context.Context, request *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		uri := request.Params.URI
		id, key, _ := strings.Cut(strings.TrimPrefix(uri, resourcePrefix), "/")
		data, err := project.Evidence(id, key, maxResource)
		if errors.Is(err, client.ErrTooLarge) {
			return nil, fmt.Errorf("%w (over %d MB); open it from the run's folder", err, maxResource>>20)
		} else if err != nil {
			return nil, sdk.ResourceNotFoundError(uri)
		}
		contents := &sdk.ResourceContents{URI: uri, MIMEType: mimeOf(key), Blob: data}
		if textTypes[path.Ext(key)] != "" && len(data) > 0 {
			contents.Text, contents.Blob = string(data), nil
		}
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{contents}}, nil
	})
}

// evidenceLinks links to the files of a run that has its verdict.
func evidenceLinks(doc *finding.Document) []sdk.Content {
	if doc.Report == "" {
		return nil
	}
	folder := evidence.Folder(filepath.Dir(doc.Report))
	paths := []string{doc.Evidence, doc.Report, doc.Flow, folder.Path(evidence.ConsoleLog), folder.Path(evidence.NetworkLog)}
	for _, f := range doc.Findings() {
		if !slices.Contains(paths, f.Screenshot) && len(paths) < maxLinks {
			paths = append(paths, f.Screenshot)
		}
	}
	var links []sdk.Content
	for _, file := range paths {
		if key, err := filepath.Rel(string(folder), file); err == nil {
			key = filepath.ToSlash(key)
			links = append(links, &sdk.ResourceLink{URI: resourcePrefix + doc.SessionID + "/" + key, Name: key, MIMEType: mimeOf(key)})
		}
	}
	return links
}
