package feed_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/rule"
)

func TestBaseURL(t *testing.T) {
	for _, tt := range []struct{ raw, want string }{
		{"", ""},
		{" HTTP://127.0.0.1:8080/\r\n", "http://127.0.0.1:8080"},
		{"https://proxy.example/nws/", "https://proxy.example/nws"},
	} {
		got, err := feed.BaseURL(tt.raw)
		rig.OrFatal(t, err)
		rig.Equal(t, tt.raw, got, tt.want)
	}
	for _, raw := range []string{"example.com", "localhost:80", "ftp://example.com", "http://", "http://u:hush@example.com", "http://example.com?k=hush"} {
		if _, err := feed.BaseURL(raw); err == nil || !strings.Contains(err.Error(), "BaseURL") || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s gave the error %v", raw, err)
		}
	}
}

func TestKeyNeverShows(t *testing.T) {
	key, err := feed.ParseKey(" hush/1\n")
	rig.OrFatal(t, err)
	rig.Equal(t, "key", key.Secret(), "hush/1")
	hidden := key.Hide(forecast.Errorf(forecast.Permanent, "bad hush%%2F1: %w", errors.New("hush/1")))
	_ = rig.Fails(t, hidden, forecast.Permanent, "bad [key]: [key]")
	_, refused := feed.ParseKey("hush\nhush")
	if refused == nil {
		t.Error("a key of two lines was accepted")
	}
	if shown := fmt.Sprintf("%+v %#v %v %v", key, key, errors.Unwrap(hidden), refused); strings.Contains(shown, "hush") {
		t.Errorf("the key shows in %s", shown)
	}
}

func TestCoordinate(t *testing.T) {
	for degrees, want := range map[float64]string{35.77964: "35.7796", -78.5: "-78.5", 10: "10", -0.00001: "0", 0.0001: "0.0001"} {
		rig.Equal(t, want, feed.Coordinate(degrees), want)
	}
}

func TestEveryMetricTakesItsOwnUnit(t *testing.T) {
	for m := range rule.AllMetrics.All() {
		got, err := feed.Convert(m, new(1.0), m.Info().Unit)
		rig.OrFatal(t, err)
		rig.Equal(t, m.String(), got, 1)
	}
}
