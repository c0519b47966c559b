package statuspage

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/wake"
)

const pageSize = 50

type listView struct {
	Tiles      []tile
	Filters    []filter
	Showing    string // the trouble that the list is limited to, in words
	Ticks      []tick // of the time axis that the rows share
	Rows       []row
	Range      string // such as "51–100 of 120"
	NextCursor string
	NoTarget   bool
}

// filter is a state, or "" for all, and how many wakes of the search are in it.
type filter struct{ State, Count string }

type row struct {
	overview
	Outcome *wake.Outcome
	Track   *marks // nil if there is nothing to show on the axis
}

func (h *Handler) list(ctx context.Context, p *page) error {
	at, now := p.At, p.now
	q := wake.Query{
		Status: wake.Status(at.State), Attention: wake.Attention(at.Attention), Search: at.Search, Tag: at.Tag,
		Order: "soonest", Cursor: at.Cursor, Limit: pageSize, Outcomes: true,
	}
	wakes, err := h.engine.List(ctx, q)
	if err != nil {
		return err
	}
	view := &listView{NextCursor: wakes.NextCursor, Showing: troubles[q.Attention]}
	if view.Tiles, err = h.tiles(ctx, local{now, time.UTC}); err != nil {
		return err
	}
	if view.Filters, err = h.filters(ctx, q, wakes); err != nil {
		return err
	}
	if i := slices.IndexFunc(view.Filters, func(f filter) bool { return f.State == at.State }); len(wakes.Items) > 0 {
		before := (at.Page - 1) * pageSize
		view.Range = fmt.Sprintf("%d–%d of %s", before+1, before+len(wakes.Items), view.Filters[i].Count)
	}

	x := sharedAxis(wakes.Items, now)
	for i := range wakes.Items {
		w := &wakes.Items[i]
		r := row{overview: overviewOf(w, localTo(w.Timezone, now)), Outcome: w.Outcome}
		if m := marksOf(w, x, now); m.Window != nil || m.Beyond || m.Closest != nil && w.Status.Live() {
			if !w.Status.Live() {
				m.Deadline = nil
			}
			r.Track, view.Ticks = &m, x.ticksFromNow()
		}
		view.Rows = append(view.Rows, r)
		p.credit(w.Attribution)
	}
	if h.forms != nil {
		targets, err := h.engine.Targets(ctx)
		if err != nil {
			return err
		}
		view.NoTarget = len(targets) == 0
	}
	p.Title, p.List = "Wakes", view
	return nil
}

// filters counts the wakes that q selects in each state, and in all. shown is q's page.
// A count reads every label again, so a search is counted only in all and in its own state.
func (h *Handler) filters(ctx context.Context, q wake.Query, shown wake.Page) ([]filter, error) {
	var filters []filter
	for _, status := range []wake.Status{"", wake.Pending, wake.Watching, wake.Met, wake.Expired, wake.Cancelled} {
		f, of := filter{State: string(status)}, q
		of.Status = status
		switch {
		case status == q.Status && q.Cursor == "" && shown.NextCursor == "":
			f.Count = counted(len(shown.Items))
		case q.Search == "" || status == "" || status == q.Status:
			n, err := h.engine.Count(ctx, of)
			if err != nil {
				return nil, err
			}
			f.Count = counted(n)
		}
		filters = append(filters, f)
	}
	return filters, nil
}

// counted writes a number from [wake.Engine.Count], which stops at a limit.
func counted(n int) string {
	if n >= wake.MaxCount {
		return fmt.Sprintf("%d+", wake.MaxCount)
	}
	return fmt.Sprint(n)
}

// sharedAxis runs from now for a round length of time that takes in the wakes'
// windows and closest misses, but for a few that lie far beyond the rest.
func sharedAxis(wakes []wake.Wake, now time.Time) axis {
	var ends []time.Duration
	for _, w := range wakes {
		if w.Window != nil {
			ends = append(ends, w.Window.End.Sub(now))
		} else if w.Closest != nil && !w.Condition.Hazard {
			ends = append(ends, w.Closest.End.Sub(now))
		}
	}
	ends = slices.DeleteFunc(ends, func(end time.Duration) bool { return end <= 0 })
	slices.Sort(ends)
	span := 12 * time.Hour
	for _, end := range ends {
		usual := ends[(len(ends)-1)*3/4]
		for span < min(end, 16*day) && end <= max(2*usual, 4*day) {
			span *= 2
		}
	}
	return axis{now, now.Add(span)}
}
