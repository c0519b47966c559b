package feed

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/weatherwake/weatherwake/forecast"
)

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
