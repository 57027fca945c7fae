package source

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/uidebug/uidebug/adapters"
)

// This file is the names of files, and whose they are.

// sharedEnd returns the shorter of two paths if the longer ends with it, or else "".
func sharedEnd(a, b string) string {
	if len(a) > len(b) {
		a, b = b, a
	}
	if a == b || strings.HasSuffix(b, "/"+strings.TrimPrefix(a, "/")) && a != "" {
		return a
	}
	return ""
}

func resolve(base, reference string) string {
	from, err := url.Parse(base)
	to, err2 := url.Parse(reference)
	if err != nil || err2 != nil || to.Scheme != "" {
		return reference
	}
	return from.ResolveReference(to).String()
}

var (
	webpackPrefix = regexp.MustCompile(`^webpack[\w-]*://[^/]*/(\([\w-]+\)/)?`)
	toolPrefix    = regexp.MustCompile(`^(_nuxt/)?(@fs/|\[project\]/)?`)
	originPrefix  = regexp.MustCompile(`^[a-z][\w+.-]*://[^/]*`)
)

// nameOf returns the path of an address or a module id, without its first slash.
func nameOf(address string) string {
	address, _, _ = strings.Cut(strings.Split(cmp.Or(adapters.OnReactServer(address), address), "#")[0], "?")
	if unescaped, err := url.PathUnescape(address); err == nil {
		address = unescaped
	}
	name := originPrefix.ReplaceAllString(webpackPrefix.ReplaceAllString(strings.ReplaceAll(address, `\`, "/"), ""), "")
	if name == "" || strings.HasSuffix(name, "/") {
		name += "index.html"
	}
	return toolPrefix.ReplaceAllString(path.Clean("/" + name)[1:], "")
}

// relative makes a guess at the part of another machine's path that is within its project.
func relative(name string) string {
	if at := strings.LastIndex(name, "/src/"); at >= 0 {
		return name[at+1:]
	}
	return name
}

var (
	// Turbopack names a chunk after the folder that all its modules are in.
	thirdParty = regexp.MustCompile(`(^|/)(node_modules|bower_components|\.vite/deps|@vite|@react-refresh|@id|webpack/(bootstrap|runtime)|\[(turbopack|next)\])(/|$)|\x00|` +
		`/chunks/(ssr/)?(node_modules_|\w*_next_dist_|\[turbopack\])`)
	library = regexp.MustCompile(`(?i)[.-]min\.js$|/(vendors?|libs?|third.party)/|/(jquery|axios|htmx|alpine)[^/]*$`)
	// output is a folder that a framework writes.
	output = regexp.MustCompile(`(^|/)(\.next[\w-]*|\.nuxt|\.output|\.svelte-kit|_next|_app/immutable)/`)
)

// isUsers reports whether a source could be one that the user wrote.
func isUsers(name string) bool { return !thirdParty.MatchString(name) && !output.MatchString(name) }

func (r *Resolver) isForeign(address string) bool {
	served := !strings.HasPrefix(address, "webpack") && adapters.OnReactServer(address) == ""
	return thirdParty.MatchString(nameOf(address)) || served && !r.Owns(address)
}
