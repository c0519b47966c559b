package cli_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestPlacesSaysWhenNoneFitsTheQualifier(t *testing.T) {
	geocoder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"results": [{"name": "Salem", "admin1": "Oregon"}]}`)
	}))
	t.Cleanup(geocoder.Close)
	s := newShell(t, "WEATHERWAKE_OPEN_METEO_URL="+geocoder.URL)
	for query, want := range map[string]bool{"Salem, Oregon": false, "Salem, Texas": true} {
		if out := s.expect("places "+query, 0, "Oregon", "GeoNames"); strings.Contains(out, "No match is known") != want {
			t.Errorf("%s: want a hint: %t, got\n%s", query, want, out)
		}
	}
}
