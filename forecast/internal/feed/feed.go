// Package feed holds what the sources have in common: checking their settings,
// decoding replies within limits, and reading the units that replies declare.
package feed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
)

const (
	// Day is 24 hours.
	Day = 24 * time.Hour

	// Unbounded is further from now than anything can ask for. It stretches the
	// scope of a reply that holds all that the service has in that direction.
	Unbounded = 1000 * Day

	// MaxItems is the longest [List]. A year of hours fits.
	MaxItems = 10_000
)

// Decode reads the JSON body of a successful reply into v.
func Decode[T any](reply *forecast.Reply, v *T) error {
	err := json.Unmarshal(reply.Body, v)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return Malformed("it has an unexpected %s at byte %d", wrong.Value, wrong.Offset)
	}
	if err != nil {
		return Malformed("%v", err)
	}
	return nil
}

// Malformed reports a successful reply that makes no sense. Such replies come
// from proxies and broken streams, so a later try may do better.
func Malformed(format string, args ...any) error {
	return forecast.Errorf(forecast.Transient, "the reply cannot be read: %s", fmt.Sprintf(format, args...))
}

// List is a JSON array of at most [MaxItems]. Without a limit, a few megabytes
// of "{}," would decode to a gigabyte.
type List[T any] []T

// UnmarshalJSON implements [json.Unmarshaler].
func (l *List[T]) UnmarshalJSON(data []byte) error {
	if len(data) > 2*MaxItems { // a shorter text cannot hold too many
		var counted []skipped
		if err := json.Unmarshal(data, &counted); err != nil {
			return err
		}
		if len(counted) > MaxItems {
			return fmt.Errorf("a list has %d items, and the limit is %d", len(counted), MaxItems)
		}
	}
	return json.Unmarshal(data, (*[]T)(l))
}

// skipped takes any JSON value and no memory.
type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

// Coordinate writes degrees with at most four decimals and no trailing zeros.
// Services redirect or refuse anything longer.
func Coordinate(degrees float64) string {
	return strconv.FormatFloat(round(degrees), 'f', -1, 64)
}

// Rounded returns a site as services are asked about it: see [Coordinate].
func Rounded(site forecast.Site) forecast.Site {
	return forecast.Site{Lat: round(site.Lat), Lng: round(site.Lng)}
}

func round(degrees float64) float64 {
	return math.Round(degrees*1e4)/1e4 + 0 // adding zero turns -0 into 0
}

// Point writes a site as "lat,lng".
func Point(site forecast.Site) string { return Coordinate(site.Lat) + "," + Coordinate(site.Lng) }

// Box is an area between two latitudes and two longitudes.
type Box struct{ South, North, West, East float64 }

// Contains reports whether the site is in the box or on its edge.
func (b Box) Contains(site forecast.Site) bool {
	return site.Lat >= b.South && site.Lat <= b.North && site.Lng >= b.West && site.Lng <= b.East
}

// Zone returns the first of names that is a time zone that we know, or "".
func Zone(names ...string) string {
	for _, name := range names {
		if name == "" {
			continue
		}
		if zone, err := forecast.LoadZone(name); err == nil {
			return zone.String()
		}
	}
	return ""
}

// Is reports whether err is a [*forecast.Error] of the given kind.
func Is(err error, kind forecast.Kind) bool {
	failure, ok := errors.AsType[*forecast.Error](err)
	return ok && failure.Kind == kind
}

// IfCovered calls ask, unless the product answered "no coverage" for the site within
// the last day. That answer would otherwise be paid for on every check.
func IfCovered[T any](ctx context.Context, up *forecast.Upstream, product string, site forecast.Site, ask func() (T, error)) (T, error) {
	key := "uncovered:" + product + ":" + Point(site)
	if up.Recall(ctx, key) != "" {
		var none T
		return none, forecast.Errorf(forecast.NoCoverage, "the service has no forecast for %s", Point(site))
	}
	answer, err := ask()
	if Is(err, forecast.NoCoverage) {
		up.Remember(ctx, key, "yes", Day)
	}
	return answer, err
}

// Excerpt returns the start of a refusal's body, for an error's detail. A page
// of HTML says no more than its status, and gives "".
func Excerpt(reply *forecast.Reply) string {
	text := strings.TrimSpace(string(reply.Body[:min(len(reply.Body), 200)]))
	if strings.HasPrefix(text, "<") {
		return ""
	}
	return text
}

// BaseURL checks the BaseURL of a source's Config, and returns it ready to have
// a path added. Empty stays empty. The error does not quote the address, which
// may hold a password.
func BaseURL(raw string) (string, error) {
	raw = strings.TrimRight(strings.TrimSpace(raw), "/")
	if raw == "" {
		return "", nil
	}
	u, err := url.Parse(raw)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" ||
		u.User != nil || strings.ContainsAny(raw, "?#") {
		return "", errors.New("BaseURL must be a scheme and host, such as http://127.0.0.1:8080, with no user or query")
	}
	return u.String(), nil
}

// Rate returns a service's own limit, or none if baseURL stands in for it.
func Rate(baseURL string, perSecond float64) float64 {
	if baseURL != "" {
		return 0
	}
	return perSecond
}

// Key is an API key. It does not print.
type Key struct{ secret *string } // fmt shows a nested pointer as an address

// ParseKey checks the APIKey of a source's Config. It may be empty.
func ParseKey(raw string) (Key, error) {
	raw = strings.TrimSpace(raw)
	if i := strings.IndexFunc(raw, func(r rune) bool { return r <= ' ' || r > '~' }); i >= 0 {
		return Key{}, fmt.Errorf("APIKey must be printable ASCII with no spaces, and byte %d is not", i+1)
	}
	return Key{&raw}, nil
}

// Secret returns the key itself, or "" if there is none.
func (k Key) Secret() string { return *k.secret }

// Hide returns err without the key, which a service or a proxy may echo.
func (k Key) Hide(err error) error {
	if err == nil || k.Secret() == "" {
		return err
	}
	hide := strings.NewReplacer(k.Secret(), "[key]", url.QueryEscape(k.Secret()), "[key]").Replace
	failure, ok := errors.AsType[*forecast.Error](err)
	if !ok {
		return err // a cancelled context, which quotes no reply
	}
	clean := *failure
	clean.Detail = hide(clean.Detail)
	if clean.Err != nil {
		if text := hide(clean.Err.Error()); text != clean.Err.Error() {
			clean.Err = errors.New(text)
		}
	}
	return &clean
}
