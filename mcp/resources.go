package mcp

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
)

const maxLinks = 8

func addResources(server *sdk.Server, project *client.Client, limit Limit) {
	template := &sdk.ResourceTemplate{Name: "evidence", URITemplate: evidence.URI("{session_id}", "{+file}"), Description: "A file in a run's folder"}
	server.AddResourceTemplate(template, func(ctx context.Context, request *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		ctx, cancel := context.WithTimeout(ctx, limit.patience())
		defer cancel()
		uri := request.Params.URI
		id, key, _ := evidence.ParseURI(uri)
		data, err := readWhole(ctx, project, id, key)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, sdk.ResourceNotFoundError(uri)
		case err != nil:
			return nil, err
		}
		contents := &sdk.ResourceContents{URI: uri, MIMEType: evidence.MediaType(key), Blob: data}
		if (strings.HasPrefix(contents.MIMEType, "text/") || strings.HasSuffix(contents.MIMEType, "json")) && len(data) > 0 {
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
	keys := []string{evidence.Replay, evidence.Report, evidence.Flow, evidence.ConsoleLog, evidence.NetworkLog}
	if doc.Evidence == "" {
		keys = keys[1:]
	}
	for _, f := range doc.Findings() {
		if key := evidence.Screenshots + "/" + filepath.Base(f.Screenshot); f.Screenshot != "" && !slices.Contains(keys, key) && len(keys) < maxLinks {
			keys = append(keys, key)
		}
	}
	var links []sdk.Content
	for _, key := range keys {
		links = append(links, &sdk.ResourceLink{URI: evidence.URI(doc.SessionID, key), Name: key, MIMEType: evidence.MediaType(key)})
	}
	return links
}
