// Package textfile reads text as editors and shells save it: UTF-8, or whatever its BOM says, with any line ending.
package textfile

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the size limit of a config or steps file.
const MaxBytes = 1 << 20

// Read returns r's text as UTF-8 with "\n" line ends.
func Read(r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > MaxBytes {
		return "", fmt.Errorf("the file is over the limit of %d MB", MaxBytes>>20)
	}
	return Decode(data)
}

// UTF8 decodes text as its BOM says. Without one it passes as it is.
func UTF8(data []byte) string {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(data)) // What cannot be decoded is replaced.
	return text
}

// Decode returns a file's content as UTF-8 with "\n" line ends.
func Decode(data []byte) (string, error) {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(UTF8(data))
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", fmt.Errorf("line %d is not UTF-8 text; save the file as UTF-8", i+1)
		}
	}
	return text, nil
}
