package check

import (
	"cmp"
	"crypto/rand"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const (
	// maxCursors is the most wakes that one site keeps. A cell with more has several
	// sites, so that no claim or commit grows with the cell.
	maxCursors = 128

	// A wake that this engine cannot check is tried again after this long, perhaps
	// by a newer engine on the same store.
	postponeFor = 10 * time.Minute
)

// site is a claimed site, and what becomes of its wakes.
type site struct {
	row   store.Site
	body  record.Site
	wakes []*entry
	due   []*entry // those to check under this claim

	visit    *forecast.Visit // nil if it needs no forecast
	deferred bool            // it is given back until its source has room
}

// entry is one wake of a claimed site.
type entry struct {
	row    store.Wake
	wake   *record.Wake  // decoded only while it is due
	cursor record.Cursor // its Due is the wake's, also while the row has its own

	change  *store.Change // nil if the row stays as it is
	outcome *outcome      // nil unless it was checked, or found unreadable
}

func newSite(claimed store.ClaimedSite, rules record.RuleParser, now time.Time) *site {
	s := &site{row: claimed.Site, body: record.DecodeSite(claimed.Body)}
	cursors := make(map[string]record.Cursor, len(s.body.Cursors))
	for _, cursor := range s.body.Cursors {
		cursors[cursor.WakeID] = cursor
	}
	for _, row := range claimed.Wakes {
		cursor, known := cursors[row.ID]
		if !known || !row.Due.IsZero() {
			cursor = record.Cursor{WakeID: row.ID, Due: cmp.Or(row.Due, now)}
		}
		s.wakes = append(s.wakes, &entry{row: row, cursor: cursor})
	}
	slices.SortFunc(s.wakes, func(a, b *entry) int {
		return cmp.Or(a.cursor.Due.Compare(b.cursor.Due), strings.Compare(a.row.ID, b.row.ID))
	})
	for _, e := range s.wakes {
		if e.cursor.Due.After(now) {
			break
		}
		var err error
		if e.wake, err = record.DecodeWith(e.row, e.cursor, rules); err != nil {
			e.postpone(err, now)
		} else {
			s.due = append(s.due, e)
		}
	}
	return s
}

func (s *site) weight() int64 { return int64(max(len(s.wakes), leastPerSite)) }

// cell returns where the first due wake is.
func (s *site) cell() forecast.Site { return s.due[0].wake.Plan.Site.Cell() }

// holdsCell reports whether the site's lease keeps every other worker from its cell.
func (s *site) holdsCell() bool { return !s.body.Split && s.row.Key == record.SiteKey(s.cell()) }

// chooseSource returns the source of the first due wake, and leaves the wakes on
// other sources for the next claim. So they do not queue for this source, and one
// that reaches far on a free source buys no pages from a billed source.
func (s *site) chooseSource(f *predict.Fetcher) string {
	sourceOf := func(e *entry) string { return f.LikelySource(&e.wake.Plan, &e.wake.State).Name }
	source := sourceOf(s.due[0])
	s.due = slices.DeleteFunc(s.due, func(e *entry) bool { return sourceOf(e) != source })
	return source
}

// lastChance reports whether one of the wakes has no time for a later check.
func (s *site) lastChance(now time.Time) bool {
	return slices.ContainsFunc(s.due, func(e *entry) bool { return e.wake.Plan.Priority(&e.wake.State, now).LastChance() })
}

// sortByPriority orders sites, and the wakes of each, for a budget that cannot serve
// them all.
func sortByPriority(sites []*site, now time.Time) {
	priorities := map[*entry]decision.Priority{}
	compare := func(a, b *entry) int { return priorities[a].Compare(priorities[b]) }
	for _, s := range sites {
		for _, e := range s.due {
			priorities[e] = e.wake.Plan.Priority(&e.wake.State, now)
		}
		slices.SortStableFunc(s.due, compare)
	}
	slices.SortStableFunc(sites, func(a, b *site) int { return compare(a.due[0], b.due[0]) })
}

// anchor returns the time from which the site's routine checks are counted.
func (s *site) anchor(f *forecast.Forecast) time.Time {
	if f.GridCell != "" {
		// The sites in one cell of a source's grid share fetches, so they too must fall
		// due together. They know nothing of each other but the cell's name.
		seconds := crc32.ChecksumIEEE([]byte(f.Source + "/" + f.GridCell))
		return time.Unix(int64(seconds), 0)
	}
	if s.body.Anchor.IsZero() {
		s.body.Anchor = f.FetchedAt.Truncate(time.Microsecond)
	}
	return s.body.Anchor
}

// putOff makes the wake due later, and changes nothing else.
func (e *entry) putOff(until time.Time) {
	e.cursor.Due = until
	if !e.row.Due.IsZero() {
		e.change = &store.Change{Wake: record.DueAt(e.row, until)}
	}
}

// postpone leaves a wake that cannot be checked as it is, to be tried again later.
func (e *entry) postpone(cause error, now time.Time) {
	e.outcome = &outcome{report: spec.CheckReport{
		WakeID: e.row.ID, Owner: e.row.Owner, Status: spec.Status(e.row.State),
		Lag: now.Sub(e.cursor.Due), Error: record.Unreadable(cause, now),
	}}
	e.putOff(now.Add(postponeFor))
}

// take turns an outcome into the wake's cursor and, only if that cannot hold it, a
// change of its row. From its first check on, the site keeps the wake's due time.
func (e *entry) take(o *outcome, now time.Time) error {
	if o.event != nil || !e.row.Due.IsZero() || !o.next.FitsCursor() {
		row, err := o.next.Encode(now)
		if err != nil {
			return err
		}
		if row.Site != "" && row.Site == cellOf(e.row.Site) {
			row.Site, row.Due = e.row.Site, time.Time{}
		}
		e.change = &store.Change{Wake: row, Event: o.event, Targets: o.targets}
	}
	e.outcome, e.cursor = o, o.next.Cursor(o.rank)
	e.wake, o.next = nil, nil // most of a claim's memory, which need not wait for the commit
	return nil
}

// staysAtSite reports whether the site is to keep a cursor for the wake.
func (e *entry) staysAtSite() bool {
	row := &e.row
	if e.change != nil {
		row = &e.change.Wake
	}
	return row.Site != "" && row.Due.IsZero()
}

// cellOf returns the key of the first site of the cell that a site is in.
func cellOf(siteKey string) string {
	cell, _, _ := strings.Cut(siteKey, "#")
	return cell
}

// result returns the site as it is to be committed. If it has too many wakes, some
// of them move to a second site, which is new.
func (s *site) result() (change store.SiteChange, second *store.Site) {
	staying := slices.DeleteFunc(slices.Clone(s.wakes), func(e *entry) bool { return !e.staysAtSite() })
	if len(staying) > maxCursors {
		// The rows that are written anyway are the cheapest to move.
		written := func(e *entry) bool { return e.change != nil }
		staying = slices.Concat(
			slices.DeleteFunc(slices.Clone(staying), func(e *entry) bool { return !written(e) }),
			slices.DeleteFunc(staying, written))
		s.body.Split = true
		second = new(s.holding(store.Site{Key: cellOf(s.row.Key) + "#" + rand.Text()}, staying[:maxCursors]))
		for _, e := range staying[:maxCursors] {
			e.change = cmp.Or(e.change, &store.Change{Wake: e.row})
			e.change.Wake.Site = second.Key
		}
		staying = staying[maxCursors:]
	}
	change.Site = s.holding(s.row, staying)
	for _, e := range s.wakes {
		if e.change != nil {
			change.Changes = append(change.Changes, *e.change)
		}
	}
	if s.visit != nil {
		change.Values = s.visit.Fetched()
	}
	return change, second
}

// holding returns row with the wakes' cursors, due when the first of them is. With no
// wakes it is never due, which deletes it.
func (s *site) holding(row store.Site, wakes []*entry) store.Site {
	if len(wakes) == 0 {
		return store.Site{Key: row.Key, Lease: row.Lease}
	}
	body := record.Site{Anchor: s.body.Anchor, Split: s.body.Split, Cursors: make([]record.Cursor, len(wakes))}
	for i, e := range wakes {
		body.Cursors[i] = e.cursor
	}
	first := slices.MinFunc(body.Cursors, func(a, b record.Cursor) int {
		return cmp.Or(a.Due.Compare(b.Due), cmp.Compare(a.Rank, b.Rank))
	})
	row.Due, row.Priority, row.Body = first.Due, first.Rank, body.Encode()
	return row
}
