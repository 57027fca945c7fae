package explain

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/internal/explain/thrown"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/urls"
)

// onServer returns the line of the server's own code that failed, from its answer or else from its log, or nil.
func (e explanation) onServer(ctx context.Context) *finding.Source {
	if !e.Clues.FromServer {
		return nil
	}
	if found, err := e.Resolver.Vouch(e.Resolver.OnServer(ctx, e.Clues.Server)); err == nil {
		return found
	}
	type logged struct {
		thrown.Error
		source *finding.Source
	}
	var all []logged
	for _, one := range thrown.InLog(e.Clues.Log) {
		if found, err := e.Resolver.Vouch(e.Resolver.OnServer(ctx, one.Stack)); err == nil {
			all = append(all, logged{one, found})
		}
	}
	// Other requests may have failed meanwhile. A server logs an error, and then the request that it was of.
	if x := e.Clues.Request; x != nil {
		end := slices.IndexFunc(e.Clues.Log, func(line string) bool {
			return strings.Contains(line, x.Method+" "+urls.Path(x.URL)) && strings.Contains(line, strconv.Itoa(x.Status))
		})
		if after := slices.IndexFunc(append(all, logged{Error: thrown.Error{End: math.MaxInt}}), func(l logged) bool { return l.End > end }); after > 0 {
			all = all[after-1 : after]
		}
	}
	if len(all) == 0 || slices.ContainsFunc(all, func(l logged) bool { return l.source.String() != all[0].source.String() }) {
		return nil
	}
	if message := all[0].Message; message != "" && !strings.Contains(e.Detail, message) {
		e.Cause = "the server logged: " + message
	}
	return all[0].source
}
