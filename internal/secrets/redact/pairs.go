package redact

import (
	"net/url"
	"strings"
)

// This file finds keys and their values, in queries, forms, JSON, scripts, markup and log lines alike.

const (
	maxKey = 80
	// reach is how far into an object or a list its key still says something.
	reach = 2000
)

// pair is a key, and where its value is.
type pair struct {
	key        string
	start, end int
	// loose marks one that may as well be prose, such as `token: expired`.
	loose bool
}

func isKeyByte(c byte) bool { return isAlnum(c) || strings.IndexByte("_-.[]%$", c) >= 0 }

// keyBefore returns the key that ends at a separator.
func keyBefore(s string, at int) (key string, quoted bool) {
	head := strings.TrimRight(s[max(0, at-maxKey):at], " ")
	if end := len(head) - 1; end > 0 && (head[end] == '"' || head[end] == '\'') {
		return head[strings.LastIndexByte(head[:end], head[end])+1 : end], true
	}
	start := len(head)
	for start > 0 && isKeyByte(head[start-1]) {
		start--
	}
	return head[start:], false
}

// valueAt returns the bounds of the value that begins at an offset, without its quotes.
func valueAt(s string, at int) (start, end int, quoted bool) {
	if at < len(s) && (s[at] == '"' || s[at] == '\'') {
		for end = at + 1; end < len(s) && s[end] != s[at] && s[end] != '\n'; end++ {
			if s[end] == '\\' {
				end++
			}
		}
		return at + 1, min(end, len(s)), true
	}
	for end = at; end < len(s) && s[end] > ' ' && strings.IndexByte(`&#;,"'<>)]}\`, s[end]) < 0; {
		end++
	}
	return at, end, false
}

// pairAt reads the pair around the separator at an offset.
func pairAt(s string, at int) (p pair, ok bool) {
	key, quotedKey := keyBefore(s, at)
	from := at + 1
	if s[at] == '>' {
		end := strings.IndexByte(s[from:min(len(s), from+reach)], '<')
		return pair{key: key, start: from, end: from + end}, end > 0 && strings.HasSuffix(s[:at], "<"+key) && strings.HasPrefix(s[from+end:], "</"+key)
	}
	if strings.HasPrefix(s[from:], ">") {
		from++
	}
	tight := s[at] == '=' && at > 0 && s[at-1] != ' '
	for !tight && from < len(s) && s[from] == ' ' {
		from++
	}
	start, end, quoted := valueAt(s, from)
	return pair{key, start, end, !quotedKey && !quoted && !tight}, key != ""
}

// pairs returns the values that their keys show to be secrets.
func (c scan) pairs(s string) (spans []Span) {
	judge := func(k kind, p pair) {
		value := s[p.start:p.end]
		switch {
		case c.spared[value]:
			return
		case c.data && !p.loose && c.given[value]:
		case !k.covers(value), !c.data && k != card && !looksRandom(value), p.loose && !isDistinctive(value):
			return
		}
		spans = append(spans, Span{p.start, p.end, p.key})
		c.learn(value)
		if decoded, err := url.QueryUnescape(value); err == nil && decoded != value {
			c.learn(decoded)
		}
	}
	// named and valued are the halves of a pair that is written as two: name="csrf" value="…".
	var named, valued pair
	// inside is the end of an object of secrets, and complaints that of one that says what is wrong with each field.
	inside, complaints := 0, 0
	for at := 0; at < len(s); at++ {
		if s[at] == '<' || s[at] == '{' {
			named, valued = pair{}, pair{}
		}
		if s[at] != ':' && s[at] != '=' && s[at] != '>' {
			continue
		}
		if strings.HasPrefix(s[at:], "://") {
			spans = append(spans, c.userInfo(s, at+3)...)
			continue
		}
		p, ok := pairAt(s, at)
		if !ok {
			continue
		}
		k := c.kindOf(p.key)
		switch lower := strings.ToLower(p.key); {
		case s[at] == '>' && k < token:
			continue
		case lower == "name" || lower == "key" || lower == "type" && s[p.start:p.end] == "password":
			if c.kindOf(s[p.start:p.end]) > c.kindOf(s[named.start:named.end]) {
				named = p
			}
			// A part of a multipart form has its value after an empty line.
			if rest, isPart := strings.CutPrefix(s[p.end:], "\"\r\n\r\n"); isPart {
				line, _, _ := strings.Cut(rest, "\r\n")
				valued = pair{start: len(s) - len(rest), end: len(s) - len(rest) + len(line)}
			}
		case lower == "value" || lower == "content":
			valued = p
		case strings.HasSuffix(lower, "errors") && strings.HasPrefix(s[p.start:], "{"):
			complaints = at + strings.IndexByte(s[at:min(len(s), at+reach)]+"}", '}')
		case at < complaints && k >= token && strings.Contains(s[p.start:p.end], " ") && !c.given[s[p.start:p.end]] && !isScheme(strings.Fields(s[p.start:p.end] + "-")[0]):
			continue
		case lower == "cookie" || lower == "cookies":
			inside = at + strings.IndexByte(s[at:min(len(s), at+reach)]+"\n", '\n')
		}
		if named.end > 0 && valued.end > 0 {
			valued.key = s[named.start:named.end]
			judge(c.kindOf(valued.key), valued)
			named, valued = pair{}, pair{}
		}
		if k == ordinary && at < inside && !strings.HasSuffix(strings.ToLower(p.key), "id") {
			k = handle
		}
		switch first := s[p.start:min(len(s), p.start+1)]; {
		case k < opaque || s[p.start-1] == '"' || first != "[" && first != "{":
			judge(k, p)
		case first == "[":
			// A list of sentences says what is wrong with a field.
			for _, item := range itemsAt(s, p) {
				if !strings.Contains(s[item.start:item.end], " ") || isScheme(strings.Fields(s[item.start:item.end] + "-")[0]) {
					judge(k, item)
				}
			}
		case k >= token || hint.MatchString(strings.ToLower(p.key)):
			inside = at + strings.IndexByte(s[at:min(len(s), at+reach)]+"}", '}')
		}
	}
	return spans
}

// itemsAt returns the strings of the list that is a pair's value.
func itemsAt(s string, list pair) (items []pair) {
	for at := list.start + 1; at < min(len(s), list.start+reach); at++ {
		if strings.IndexByte(", \n\t", s[at]) >= 0 {
			continue
		}
		start, end, quoted := valueAt(s, at)
		if !quoted {
			break
		}
		items, at = append(items, pair{key: list.key, start: start, end: end}), end
	}
	return items
}

// userInfo returns the password of an address whose host begins at an offset.
func (c scan) userInfo(s string, at int) []Span {
	host := s[at:min(len(s), at+reach)]
	host = host[:strings.IndexAny(host+"/", "/ \n\"<")]
	end := strings.LastIndexByte(host, '@')
	start := strings.IndexByte(host[:max(end, 0)], ':') + 1
	if start == 0 || isNoValue(host[start:end]) {
		return nil
	}
	c.learn(host[start:end])
	return []Span{{at + start, at + end, "password"}}
}
