// Package fold turns labels and tags into the forms in which stores keep and search them.
package fold

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// plainLetters are the Latin letters whose mark Unicode does not split off.
var plainLetters = strings.NewReplacer("ø", "o", "æ", "ae", "œ", "oe", "đ", "d", "ð", "d", "ħ", "h", "ı", "i", "ł", "l", "þ", "th")

// accents is the block of marks that Latin, Greek and Cyrillic letters take. In
// other scripts a mark may be a vowel, and is kept.
var accents = &unicode.RangeTable{R16: []unicode.Range16{{Lo: 0x300, Hi: 0x36f, Stride: 1}}}

// Case returns text in a form in which case makes no difference. Stores keep
// the result, so a change here needs a migration.
func Case(text string) string { return norm.NFC.String(cases.Fold().String(norm.NFD.String(text))) }

// ForSearch is [Case] without accents, and with single spaces.
func ForSearch(text string) string {
	bare := strings.Map(func(r rune) rune {
		switch {
		case r == 0:
			return ' '
		case unicode.Is(accents, r):
			return -1
		}
		return r
	}, cases.Fold().String(norm.NFD.String(text)))
	return strings.Join(strings.Fields(plainLetters.Replace(norm.NFC.String(bare))), " ")
}
