package changed

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// This file guesses from the sources' text where a file is used. A guess only decides where to look first: what ran
// decides where a change shows.

const (
	mostSources   = 20_000
	mostLevels    = 3
	mostImporters = 30
)

// graph holds, by a file's name, the files that import it.
type graph map[string][]use

// use is one file's import of another, with the words of the routes that it gives that.
type use struct {
	by     string
	routes []string
}

var (
	imported = regexp.MustCompile(`(?:\b(?:import|const|let|var)\s+([\w$\s,{}*]{1,300}?)\s*(?:\bfrom|=[^;\n]{0,60}?\b(?:import|require)\()|\b(?:import|from|require|src=)\s*\(?)\s*['"]([^'"\n]+)['"]`)
	binding  = regexp.MustCompile(`[\w$]+`)
	route    = regexp.MustCompile(`['"\x60](#?/[\w/:.*-]*)['"\x60]|\bpath\s*[:=]\s*['"]([\w/:.*-]+)['"]`)
	suffix   = regexp.MustCompile(`(/index)?(\.\w+)?$`)
)

func stem(name string) string { return suffix.ReplaceAllString(name, "") }

func (r *repository) imports() graph {
	names := slices.DeleteFunc(r.list("--cached", "--others"), func(name string) bool {
		return inert.MatchString(name) || !script.MatchString(name) && !style.MatchString(name)
	})
	names = names[:min(len(names), mostSources)]
	byBase := map[string][]string{}
	for _, name := range names {
		byBase[path.Base(stem(name))] = append(byBase[path.Base(stem(name))], name)
	}
	g := graph{}
	for _, name := range names {
		text := r.text(name)
		for _, m := range imported.FindAllStringSubmatch(text, -1) {
			for _, candidate := range byBase[path.Base(stem(m[2]))] {
				if candidate != name && means(m[2], name, candidate) {
					g[candidate] = append(g[candidate], use{name, routesOf(text, append(binding.FindAllString(m[1], -1), m[2]))})
				}
			}
		}
	}
	return g
}

// means reports whether a specifier in one file may mean another. What an alias such as @/ stands for is not known.
func means(specifier, in, file string) bool {
	if style.MatchString(specifier) != style.MatchString(file) {
		return false
	}
	if strings.HasPrefix(specifier, ".") || !strings.Contains(specifier, "/") && path.Ext(specifier) != "" {
		return stem(path.Join(path.Dir(in), specifier)) == stem(file)
	}
	_, rest, _ := strings.Cut(stem(specifier), "/")
	return rest != "" && strings.HasSuffix("/"+stem(file), "/"+rest)
}

// routesOf returns the words of the route that a text writes last before each mention of one of some names.
func routesOf(text string, names []string) (words []string) {
	var last []string
	age := 0
	for line := range strings.Lines(text) {
		if age++; len(line) > 400 {
			continue
		}
		if m := route.FindStringSubmatch(line); m != nil {
			last, age = Words(m[1]+m[2]), 0
		}
		if age < 3 && len(last) > 0 && slices.ContainsFunc(names, func(name string) bool {
			return slices.Contains(binding.FindAllString(line, -1), name) || strings.Contains(name, "/") && strings.Contains(line, name)
		}) {
			words = append(words, last...)
		}
	}
	return words
}

// levels returns the files that import one, then those that import them, and so on.
func (g graph) levels(name string) (levels [][]string) {
	seen := map[string]bool{name: true}
	for level := []string{name}; len(levels) < mostLevels; {
		var next []string
		for _, file := range level {
			for _, u := range g[file] {
				if !seen[u.by] && len(next) < mostImporters {
					seen[u.by], next = true, append(next, u.by)
				}
			}
		}
		if level = next; len(next) == 0 {
			break
		}
		levels = append(levels, next)
	}
	return levels
}

// owners returns the scripts that alone can use a style sheet, as its classes are known only to who imports them.
func (g graph) owners(name string) (owners []string) {
	for _, u := range g[name] {
		if strings.Contains(path.Base(name), ".module.") && script.MatchString(u.by) {
			owners = append(owners, u.by)
		}
	}
	return owners
}

// hints returns the words that the routes to a file may have: from its name and those of its importers, and from a router's table.
func (g graph) hints(name string) (words []string) {
	for _, file := range slices.Concat(append(g.levels(name), []string{name})...) {
		words = append(words, Words(path.Base(path.Dir(file))+"/"+path.Base(stem(file)))...)
		for _, u := range g[file] {
			words = append(words, u.routes...)
		}
	}
	return words
}

var (
	separator = regexp.MustCompile(`[/#?=&]`)
	dressing  = regexp.MustCompile(`\.\w+$|[^\pL\pN]`)
)

// Words returns the parts of a path or an address, each in one spelling.
func Words(address string) (words []string) {
	for _, part := range separator.Split(address, -1) {
		if word := strings.ToLower(dressing.ReplaceAllString(part, "")); word != "" && part[0] != ':' {
			words = append(words, word)
		}
	}
	return words
}
