package forecastmcp

import (
	"fmt"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/mcptool"
)

// about is what every reply on a location states.
type about struct {
	Location    forecast.Site `json:"location"`
	Timezone    string        `json:"timezone"`
	Units       system        `json:"units,omitempty"`
	Source      string        `json:"source"`
	Attribution string        `json:"attribution"`
	AsOf        string        `json:"as_of" jsonschema:"When the source was asked."`
	Notes       []string      `json:"notes,omitempty"`

	readableAsOf string
}

func newAbout(q lookup.Query, origin lookup.Origin, units system) about {
	a := about{Location: q.Site, Timezone: origin.Location().String(), Units: units, Source: origin.Source, Attribution: origin.Attribution}
	a.AsOf, a.readableAsOf = utc(origin.AsOf), readable(origin.AsOf, origin.Location())
	if origin.Source == "synthetic" {
		a.note(mcptool.MadeUp)
	}
	if origin.Zone == "" {
		a.note("The source does not tell the local time zone, so dates and times are in UTC. " +
			"Give timezone or a location_id for local ones.")
	}
	return a
}

func (a *about) note(format string, args ...any) {
	a.Notes = append(a.Notes, fmt.Sprintf(format, args...))
}

// markdown sets body between a heading and the notes and credit.
func (a about) markdown(title, body string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s at %v, %v\n\nAs of %s. Time zone: %s.", title, a.Location.Lat, a.Location.Lng, a.readableAsOf, a.Timezone)
	if a.Units != "" {
		fmt.Fprintf(&b, " Units: %s.", a.Units)
	}
	fmt.Fprintf(&b, "\n\n%s\n\n", strings.TrimSpace(body))
	for _, note := range a.Notes {
		fmt.Fprintf(&b, "%s\n\n", note)
	}
	fmt.Fprintf(&b, "Source: %s. %s", a.Source, mcptool.Escape(a.Attribution))
	return b.String()
}

// position says which part of a list a reply holds, and how to go on.
type position struct {
	api.Page
	More string `json:"more,omitempty" jsonschema:"How to get the rest."`
}

// String gives the same fields as a line of Markdown.
func (p position) String() string {
	line := fmt.Sprintf("\n\nShowing %d of %d from offset %d (has_more: %t", p.Count, p.Total, p.Offset, p.HasMore)
	if p.HasMore {
		line += fmt.Sprintf(", next_offset: %d", *p.NextOffset)
	}
	return line + "). " + p.More
}

// page is the part of a list that a caller asked for.
type page struct {
	offset, limit int
	argument      string // the name of the offset
	further       int    // items that exist beyond those at hand
	cut           bool   // whether the limit was lowered for the text to fit
}

// list answers with one page of all, and with a shorter one if that is too long.
func list[T, Out any](all []T, p page, build func([]T, position) (out Out, markdown string)) mcptool.Reply[Out] {
	items, part := api.CutPage(all, p.offset, p.limit, p.further)
	at := position{Page: part}
	if at.HasMore {
		at.More = fmt.Sprintf("For the rest, call again with %s %d.", p.argument, *at.NextOffset)
		if p.cut {
			at.More = fmt.Sprintf("The list was cut to fit %d characters. %s", mcptool.MaxText, at.More)
		}
	} else if len(items) == 0 && at.Total > 0 {
		at.More = fmt.Sprintf("The list ends before that: use %s 0 to %d.", p.argument, at.Total-1)
	}
	out, markdown := build(items, at)
	return mcptool.Reply[Out]{Value: out, Markdown: markdown, Items: len(items), Fewer: func(n int) (mcptool.Reply[Out], error) {
		p.limit, p.cut = n, true
		return list(all, p, build), nil
	}}
}

// convert maps items to their wire form. The result is never nil, so that an
// empty list is [] and not null.
func convert[T, Item any](items []T, to func(T) Item) []Item {
	converted := make([]Item, len(items))
	for i, item := range items {
		converted[i] = to(item)
	}
	return converted
}

// table returns a Markdown table, or nothing if it would have no rows.
func table[T any](head []string, items []T, cells func(T) []string) string {
	if len(items) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("| " + strings.Join(head, " | ") + " |\n|" + strings.Repeat("---|", len(head)))
	for _, item := range items {
		b.WriteString("\n| " + strings.Join(cells(item), " | ") + " |")
	}
	return b.String()
}

const unknown = "unknown"

// readable shows an instant with its offset, which tells apart the two hours
// that share a name when the clocks go back.
func readable(t time.Time, zone *time.Location) string {
	if t.IsZero() {
		return unknown
	}
	return t.In(zone).Format("Mon 2006-01-02 15:04-07:00")
}

// local returns t in RFC 3339 with the zone's offset, or "" if it is unknown.
func local(t time.Time, zone *time.Location) string {
	if t.IsZero() {
		return ""
	}
	return t.In(zone).Format(time.RFC3339)
}

func utc(t time.Time) string { return local(t, time.UTC) }
