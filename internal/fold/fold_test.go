package fold_test

import (
	"testing"

	"github.com/weatherwake/weatherwake/internal/fold"
)

func TestFolding(t *testing.T) {
	for _, tc := range []struct{ text, withoutCase, forSearch string }{
		{"Cafe\u0301", "café", "cafe"},
		{" Straße\t 7 ", " strasse\t 7 ", "strasse 7"},
		{"ÆRØ Łódź", "ærø łódź", "aero lodz"},
		{"ΟΔΌΣ", "οδόσ", "οδοσ"},
		{"किला", "किला", "किला"}, // its marks are vowels
	} {
		if got := fold.Case(tc.text); got != tc.withoutCase {
			t.Errorf("Case(%q) = %q, want %q", tc.text, got, tc.withoutCase)
		}
		if got := fold.ForSearch(tc.text); got != tc.forSearch {
			t.Errorf("ForSearch(%q) = %q, want %q", tc.text, got, tc.forSearch)
		}
	}
}
