package statuspage

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"html/template"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// page is what every view has, and one view's own part.
type page struct {
	Title    string
	Style    template.CSS
	At       address
	Now      string
	Done     string   // what the last action did
	Warnings []string // that it gave
	Credits  []string
	Notice   string
	Forms    *Forms // nil if the page is read-only
	IsOwner  bool

	List     *listView
	Wake     *wakeView
	Record   *recordView
	Gallery  *gallery
	Editor   *editor
	Messages *messagesView
	Stations []stationRow
	Problem  string

	// The request.
	now    time.Time
	units  string
	posted url.Values      // nil unless a form was posted
	upload *multipart.Form // nil unless it could hold a file

	// The reply.
	status  int
	next    string // where to send the browser, in place of a view
	refresh int    // the seconds after which it should reload; 0 for never
}

func (h *Handler) newPage(r *http.Request) *page {
	now, at := h.clock.Now(), addressOf(r.URL.Query())
	return &page{
		Style: h.style, At: at, Now: local{now, time.UTC}.moment(now), Notice: webhook.Notice, Forms: h.forms, IsOwner: h.isOwner,
		Done: confirmations[r.URL.Query().Get("done")], now: now, units: unitsFor(at.Units, r.Header), status: http.StatusOK,
	}
}

// unitsFor returns the units that were chosen, or else those of the browser's language.
func unitsFor(chosen string, header http.Header) string {
	if chosen == "imperial" || chosen != "metric" && strings.HasPrefix(strings.ToLower(header.Get("Accept-Language")), "en-us") {
		return "imperial"
	}
	return "metric"
}

func (p *page) credit(attribution string) {
	if attribution != "" && !slices.Contains(p.Credits, attribution) {
		p.Credits = append(p.Credits, attribution)
	}
}

// refuse puts a problem in place of any view.
func (p *page) refuse(status int, title, problem string) {
	p.status, p.Title, p.Problem, p.Done = status, title, problem, ""
}

// viewOf returns what fills a page.
func (h *Handler) viewOf(p *page) func(context.Context, *page) error {
	withForms := map[string]func(context.Context, *page) error{
		"new": h.newWake, "change": h.changeWake, "sheet": h.loadSheet, "messages": h.messages,
	}
	switch view := withForms[p.At.View]; {
	case view != nil && h.forms != nil:
		return view
	case p.At.View == "stations":
		return h.stations
	case p.posted != nil:
		return h.manage
	case p.At.Wake != "":
		return h.wake
	case p.At.View == "record":
		return h.record
	}
	return h.list
}

// fill adds the view that the page's address asks for, or why that cannot be had.
func (h *Handler) fill(ctx context.Context, p *page) {
	err := h.viewOf(p)(ctx, p)
	if p.Editor != nil && p.Editor.Refused() && p.status == http.StatusOK {
		p.status = http.StatusUnprocessableEntity
	}
	if p.At.Refresh && p.At.View == "" {
		p.refresh = cmp.Or(p.refresh, 60)
	}
	settled, isSettled := errors.AsType[*wake.SettledError](err)
	switch bad, isBad := errors.AsType[*wake.FieldError](err); {
	case err == nil:
	case errors.Is(err, wake.ErrNotFound):
		p.refuse(http.StatusNotFound, "No such wake", "No wake has this id. A settled wake is removed once its retention is over.")
	case isSettled:
		p.refuse(http.StatusConflict, "Too late", fmt.Sprintf("This wake is already %s, so it cannot be changed.", settled.Status))
	case isBad:
		field := strings.Replace(bad.Field, "status", "state", 1)
		p.refuse(http.StatusBadRequest, "This address is wrong", fmt.Sprintf("The %s %v.", field, bad.Err))
	default:
		if ctx.Err() == nil {
			h.log.ErrorContext(ctx, "could not use the store for the status page", "error", err)
		}
		p.refuse(http.StatusServiceUnavailable, "The store cannot be read", "The log has the cause. Try again in a moment.")
	}
}

func (h *Handler) write(w http.ResponseWriter, r *http.Request, p *page) {
	if p.next != "" {
		w.Header().Set("Location", p.next) // http.Redirect would resolve it against a path that may be stripped
		w.WriteHeader(http.StatusSeeOther)
		return
	}
	var body bytes.Buffer
	if err := h.views.ExecuteTemplate(&body, "page.html", p); err != nil {
		h.log.ErrorContext(r.Context(), "could not draw the status page", "error", err)
		http.Error(w, "the page could not be drawn", http.StatusInternalServerError)
		return
	}
	if p.refresh > 0 {
		w.Header().Set("Refresh", strconv.Itoa(p.refresh))
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(p.status)
	_, _ = body.WriteTo(w) // the browser has gone
}
