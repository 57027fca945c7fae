package audit

import (
	"regexp/syntax"
	"strings"
	"unicode"
)

// example returns a short text that a field's pattern should take, or "" if the pattern cannot be read.
func example(pattern string) string {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return ""
	}
	var b strings.Builder
	var write func(*syntax.Regexp)
	write = func(re *syntax.Regexp) {
		times := 1
		switch re.Op {
		case syntax.OpLiteral:
			b.WriteString(string(re.Rune))
		case syntax.OpCharClass:
			b.WriteRune(memberOf(re.Rune))
		case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
			b.WriteByte('a')
		case syntax.OpAlternate:
			write(re.Sub[0])
			return
		case syntax.OpPlus, syntax.OpStar:
			times = 3
		case syntax.OpRepeat:
			times = max(re.Min, min(re.Max, 1))
		}
		for ; times > 0 && b.Len() < maxTyped; times-- {
			for _, part := range re.Sub {
				write(part)
			}
		}
	}
	write(parsed)
	return b.String()
}

// memberOf picks a letter or a digit from some ranges if it can, and else something that can be typed.
func memberOf(ranges []rune) rune {
	for _, fits := range []func(rune) bool{unicode.IsLetter, unicode.IsDigit, unicode.IsPrint} {
		for i := 0; i < len(ranges); i += 2 {
			for r := ranges[i]; r <= min(ranges[i+1], ranges[i]+128); r++ {
				if fits(r) {
					return r
				}
			}
		}
	}
	return 'a'
}
