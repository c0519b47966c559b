// Package calendarfeed serves wakes' windows as an iCalendar feed, for calendar
// programs to subscribe to.
//
// An announced window is confirmed, an expected window is tentative, and a
// revoked or interrupted window is cancelled. Hosted calendars refresh a feed
// only every few hours, so a feed must not be the only notice of a revocation.
package calendarfeed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"

	"github.com/weatherwake/weatherwake/internal/calendar"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/internal/operation"
)

const maxEntries = 5000

var errTooMany = fmt.Errorf("a calendar holds at most %d entries; narrow it with tag= or owner=", maxEntries)

// Config describes a feed.
type Config struct {
	// Engine keeps the wakes. It need not be running. Required.
	Engine *wake.Engine

	// Owner tells whose request it is. The request then sees only that owner's
	// wakes. An error, whose text is not shown, or an empty owner is answered
	// with 401. A hosted calendar sends no header of its own, so read a token from
	// the address, and let that token do nothing else.
	//
	// If Owner is nil, the feed has no access control, so put it behind your own.
	Owner func(*http.Request) (string, error)

	// Logger receives the store's errors, which callers are not shown. The
	// default discards them.
	Logger *slog.Logger
}

// New returns the feed that cfg describes, which answers on any path. The
// parameter tag narrows the feed, and so does owner unless Config.Owner is set.
// A feed of over 5,000 entries is refused.
func New(cfg Config) (http.Handler, error) {
	if cfg.Engine == nil {
		return nil, errors.New("calendarfeed: Config.Engine is required")
	}
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	return feed(cfg), nil
}

type feed Config

func (f feed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "the calendar can only be read", http.StatusMethodNotAllowed)
		return
	}
	engine, err := operation.OwnerHandle(f.Engine, f.Owner, r)
	if err != nil {
		http.Error(w, "this calendar needs a valid token", http.StatusUnauthorized)
		return
	}
	query := r.URL.Query()
	if name := query.Get("owner"); name != "" && f.Owner == nil {
		engine = engine.For(name)
	}
	entries, err := read(r.Context(), engine, wake.Query{Tag: query.Get("tag")})
	if _, badInput := errors.AsType[*wake.FieldError](err); badInput || errors.Is(err, errTooMany) {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	} else if err != nil {
		if !errors.Is(r.Context().Err(), context.Canceled) { // a reader who left is no fault
			f.Logger.ErrorContext(r.Context(), "could not read the calendar", "error", err)
		}
		http.Error(w, "the store cannot be read", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/calendar; charset=utf-8")
	w.Header().Set("Cache-Control", "private, no-cache")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = io.WriteString(w, calendar.Encode(entries...)) // the client has gone
}

func read(ctx context.Context, engine *wake.Engine, q wake.Query) (entries []calendar.Entry, _ error) {
	for w, err := range engine.All(ctx, q) {
		if err == nil && w.Delivery.Status != wake.DeliveryNone { // a list leaves out the events
			w, err = engine.Get(ctx, w.ID)
		}
		if errors.Is(err, wake.ErrNotFound) {
			continue // it was pruned meanwhile
		} else if err != nil {
			return nil, err
		}
		entries = append(entries, entriesOf(&w)...)
		if len(entries) > maxEntries {
			return nil, errTooMany
		}
	}
	return entries, nil
}
