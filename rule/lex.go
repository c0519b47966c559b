package rule

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	dateToken
	numberToken // a time as well
	symbolToken
)

type token struct {
	kind     tokenKind
	text     string // in lower case, and in its plain spelling
	from, to int    // where it stands, in bytes
}

// tokenPattern has one group for each kind. Runs of dots and of operator signs
// are taken whole, so that "0...5" and "=<" are refused and not misread.
var tokenPattern = regexp.MustCompile(`^(?:([\pL_][\pL\d_]*)|(\d+[-/]\d+[-/]\d+[tT]?)|` +
	`(\d+:\d+(?::00)?|(?:\d*\.)?\d+(?:[eE][-+]?\d+)?)|(\.+|[<>=!]+|(?s:.)))`)

var plainSpelling = strings.NewReplacer("≤", "<=", "≥", ">=", "−", "-", "–", "-", "≠", "!=")

type lexer struct {
	text  string
	token token // the next to be used
}

func (l *lexer) advance() {
	rest := strings.TrimLeftFunc(l.text[l.token.to:], unicode.IsSpace)
	from := len(l.text) - len(rest)
	l.token = token{kind: endToken, from: from, to: from}
	for kind, text := range tokenPattern.FindStringSubmatch(rest) {
		if kind > 0 && text != "" {
			l.token = token{tokenKind(kind), plainSpelling.Replace(strings.ToLower(text)), from, from + len(text)}
		}
	}
}

// take moves past the next token if it is text.
func (l *lexer) take(text string) bool {
	if l.token.text != text {
		return false
	}
	l.advance()
	return true
}

// position counts characters, from 1.
func (l *lexer) position(t token) int { return utf8.RuneCountInString(l.text[:t.from]) + 1 }
