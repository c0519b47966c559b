package record

import (
	"bytes"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const siteFormat = 1

// Site is the body of a [store.Site]. Most checks learn nothing, and change only
// their wake's cursor here, so the wake's own row is not written.
type Site struct {
	// Anchor is when the site was first fetched. Its wakes count their routine
	// checks from then, so they fall due together and share their fetches.
	Anchor time.Time

	// Split is set if the cell has had too many wakes for one site.
	Split bool

	Cursors []Cursor
}

// Cursor is what a site keeps for a wake that has no due time of its own.
type Cursor struct {
	WakeID string
	Due    time.Time
	Rank   int // see [decision.Result.QueueRank]

	progress progress
}

// progress is the part of a state that a check changes even if it learns nothing.
type progress struct {
	checks, calls, streak                     int
	countedAt, checkedAt, issuedAt, fetchedAt time.Time
}

func progressOf(s *decision.State) progress {
	last := &s.LastForecast
	return progress{s.Checks, s.Calls, s.Streak, s.CountedAt, last.CheckedAt, last.IssuedAt, last.FetchedAt}
}

func (p progress) applyTo(s *decision.State) {
	last := &s.LastForecast
	s.Checks, s.Calls, s.Streak, s.CountedAt = p.checks, p.calls, p.streak, p.countedAt
	last.CheckedAt, last.IssuedAt, last.FetchedAt = p.checkedAt, p.issuedAt, p.fetchedAt
}

// SiteKey returns the key of the site that a new wake on a cell goes to.
func SiteKey(site forecast.Site) string { return site.Cell().String() }

// DecodeSite returns an empty site for bytes that it cannot read. Its wakes are
// then all due, and lose only some counts.
func DecodeSite(body []byte) (s Site) {
	if len(body) == 0 || body[0] != siteFormat {
		return Site{}
	}
	c := codec{data: body[1:], reading: true}
	c.site(&s)
	if c.err != nil {
		return Site{}
	}
	return s
}

// Encode returns the bytes to store.
func (s *Site) Encode() []byte {
	const usualCursorSize = 80
	c := codec{data: append(make([]byte, 0, (1+len(s.Cursors))*usualCursorSize), siteFormat)}
	c.site(s)
	return c.data
}

func (c *codec) site(s *Site) {
	c.time(&s.Anchor)
	c.bool(&s.Split)
	packList(c, &s.Cursors, c.cursor)
}

func (c *codec) cursor(cursor *Cursor) {
	p := &cursor.progress
	c.string(&cursor.WakeID)
	for _, n := range []*int{&cursor.Rank, &p.checks, &p.calls, &p.streak} {
		c.int(n)
	}
	for _, t := range []*time.Time{&cursor.Due, &p.countedAt, &p.checkedAt, &p.issuedAt, &p.fetchedAt} {
		c.time(t)
	}
}

// cursorOf returns a row's cursor, or the zero cursor if it has none. It looks
// for the id, so that a list need not decode all the cursors of each wake's site.
func cursorOf(row *store.Wake) (cursor Cursor) {
	if len(row.SiteBody) == 0 || row.SiteBody[0] != siteFormat {
		return Cursor{}
	}
	var id codec
	id.string(&row.ID)
	at := bytes.Index(row.SiteBody, id.data)
	if at < 0 {
		return Cursor{}
	}
	c := codec{data: row.SiteBody[at:], reading: true}
	c.cursor(&cursor)
	if c.err != nil {
		return Cursor{}
	}
	return cursor
}

// Cursor returns what the wake's site is to keep of it.
func (w *Wake) Cursor(rank int) Cursor {
	return Cursor{WakeID: w.Row.ID, Due: w.State.Due, Rank: rank, progress: progressOf(&w.State)}
}

// FitsCursor reports whether a cursor can hold all that has changed since the wake
// was decoded.
func (w *Wake) FitsCursor() bool {
	if window := w.Window(); window != nil && !window.Start.Equal(w.Row.WindowStart) {
		return false // it moves with the streak
	}
	asStored := *w
	w.stored.applyTo(&asStored.State)
	body, err := pack(&asStored)
	return err == nil && w.Row.State == string(w.State.Status) && bytes.Equal(body, w.Row.Body)
}

// DueOf returns when a row is next checked, or zero if it has settled.
func DueOf(row store.Wake) time.Time {
	if !row.Due.IsZero() {
		return row.Due
	}
	return cursorOf(&row).Due
}

// DueAt returns a live row with a due time of its own. It keeps the counts that the
// row's site had for it, and leaves a body that cannot be read as it is.
func DueAt(row store.Wake, due time.Time) store.Wake {
	w := Wake{State: decision.State{Status: spec.Status(row.State)}}
	if cursor := cursorOf(&row); cursor.progress != (progress{}) && unpack(row.Body, &w) == nil {
		cursor.progress.applyTo(&w.State)
		if body, err := pack(&w); err == nil {
			row.Body = body
		}
	}
	row.Due, row.SiteBody = due, nil
	return row
}

// Cancelled returns a live row as it is once cancelled.
func Cancelled(row store.Wake, now time.Time) store.Wake {
	row = DueAt(row, time.Time{})
	row.State, row.Site, row.SettledAt = string(spec.Cancelled), "", now
	row.WindowStart, row.WindowEnd, row.Attention = time.Time{}, time.Time{}, 0
	return row
}
