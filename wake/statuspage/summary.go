package statuspage

import (
	"cmp"
	"math"
	"time"

	"github.com/weatherwake/weatherwake/internal/plain"
	"github.com/weatherwake/weatherwake/wake"
)

const longestText = 1000 // above any label or message

// summary is a wake at a glance: a row of the list, and the head of its own view.
type summary struct {
	ID, Name string
	State    wake.Status
	Rules    []string
	ForHours int

	Headline  string // the window, or why there is none
	Detail    string
	HasWindow bool
	Over      bool   // the window has ended
	Trouble   string // why the last check got no forecast

	NextCheck, NextCheckAt string
	Delivery               wake.DeliveryStatus
}

func summarise(w *wake.Wake, l local) summary {
	s := summary{
		ID: w.ID, Name: cmp.Or(plain.Line(w.Label, longestText), w.ID), State: w.Status,
		Rules: w.Condition.Rules, ForHours: w.Condition.ForHours, Delivery: w.Delivery.Status,
	}
	switch {
	case w.Window != nil:
		s.Headline, s.Detail, s.HasWindow = l.stretch(w.Window.Start, w.Window.End), l.progress(w.Window.Start, w.Window.End), true
		s.Over = !l.now.Before(w.Window.End)
	case w.Status == wake.Cancelled:
		s.Headline = "Cancelled " + l.relative(w.SettledAt)
	case w.Status == wake.Expired:
		s.Headline = whyExpired(w.Reason)
	case w.CheckedAt.IsZero():
		s.Headline = "No forecast yet"
	default:
		s.Headline = "No window in sight"
	}
	if w.Window == nil && w.Closest != nil {
		s.Detail = "Closest: " + w.Closest.Summary
	}
	if gap := w.Gap; gap != nil && w.Status == wake.Expired {
		s.Detail = "No forecast " + l.stretch(gap.From, gap.Until) + ": " + plain.Line(gap.Cause, longestText)
	}
	if w.LastError != nil {
		s.Trouble = plain.Line(w.LastError.Message, longestText)
	}
	if !w.NextCheck.IsZero() {
		s.NextCheck, s.NextCheckAt = l.due(w.NextCheck), w.NextCheck.In(l.zone).Format("Mon 15:04")
	}
	return s
}

func live(w *wake.Wake) bool { return w.Status == wake.Pending || w.Status == wake.Watching }

// marks is where a wake's moments fall on an axis. Any may be nil.
type marks struct {
	Window, ClearRun, Closest *band
	Deadline, Now             *position
}

func marksOf(w *wake.Wake, x axis, now time.Time) marks {
	m := marks{Deadline: x.point(w.Condition.ExpiresAt)}
	if w.Window != nil {
		m.Window, m.ClearRun = x.band(w.Window.Start, w.Window.End), x.band(w.Window.End, w.Window.ClearUntil)
	} else if w.Closest != nil {
		m.Closest = x.band(w.Closest.Start, w.Closest.End)
	}
	if now.Sub(x.from) >= time.Hour {
		m.Now = x.point(now)
	}
	return m
}

// NowLabel reports whether there is room to name the present beside the deadline.
func (m marks) NowLabel() bool {
	const room = 35
	return m.Now != nil && (m.Deadline == nil || math.Abs(float64(*m.Deadline-*m.Now)) > room)
}
