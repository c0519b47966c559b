package statuspage

import (
	"fmt"
	"math"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake"
)

const longestText = 1000 // above any label or message

// overview is a wake at a glance: a row of the list, and the head of its own view.
type overview struct {
	ID, Name   string
	State      string // the status, "interrupted" or "warned"
	Tags       []string
	Rules      []string
	ForHours   int
	LaterSteps int
	Hazard     bool

	Headline  string // the window, or why there is none
	Detail    string
	HasWindow bool
	Announced bool
	Doubtful  bool   // the window is unconfirmed or was interrupted
	Over      bool   // the window has ended
	Trouble   string // why the last check got no forecast

	NextCheck, NextCheckAt string
	Delivery               wake.DeliveryStatus
}

func overviewOf(w *wake.Wake, l local) overview {
	s := overview{
		ID: w.ID, Name: w.ID, State: string(w.Status), Tags: w.Tags,
		Rules: w.Condition.Rules, ForHours: w.Condition.ForHours, LaterSteps: len(w.Condition.Then),
		Hazard: w.Condition.Hazard, Delivery: w.Delivery.Status,
	}
	if label := textutil.Line(w.Label, longestText); visible(label) {
		s.Name = label
	}
	switch window := w.Window; {
	case window != nil:
		s.Headline, s.Detail, s.HasWindow = l.stretch(window.Start, window.End), l.progress(window.Start, window.End), true
		s.Announced, s.Over = w.Confirmed == 0, !l.now.Before(window.End)
		switch {
		case unconfirmed(w):
			s.Detail, s.Doubtful = fmt.Sprintf("unconfirmed, %d of %d", w.Confirmed, w.Condition.Confirmations), true
		case interrupted(w):
			s.State, s.Detail, s.Doubtful = "interrupted", "interrupted "+l.relative(w.InterruptedAt), true
		case s.Hazard && s.Announced && !s.Over:
			s.State = "warned"
		}
	case w.Status == wake.Cancelled:
		s.Headline = "Cancelled " + l.relative(w.SettledAt)
	case w.Status == wake.Expired && s.Hazard:
		s.Headline = "Its cover has ended"
	case w.Status == wake.Expired:
		s.Headline = whyExpired(w.Reason)
	case w.TooSoon != nil:
		s.Headline, s.Detail = "No window that can be announced", w.Waiting
	case w.CheckedAt.IsZero():
		s.Headline = "No forecast yet"
	case s.Hazard:
		s.Headline = "Nothing in sight"
	case w.Likeliest != nil || w.Condition.RequireConfidence && w.Closest == nil && w.LastError == nil:
		s.Headline = "No window is likely enough"
	default:
		s.Headline = "No window in sight"
	}
	if w.Window == nil && w.Closest != nil && !s.Hazard {
		s.Detail = "Closest: " + w.Closest.Summary
	}
	if gap := w.Gap; gap != nil && w.Status == wake.Expired {
		s.Detail = "No forecast " + l.stretch(gap.From, gap.Until) + ": " + textutil.Line(gap.Cause, longestText)
	}
	if w.LastError != nil {
		s.Trouble = textutil.Line(w.LastError.Message, longestText)
	}
	if !w.NextCheck.IsZero() {
		s.NextCheck, s.NextCheckAt = l.due(w.NextCheck), l.brief(w.NextCheck)
	}
	return s
}

// interrupted reports whether the window that a wake shows was interrupted.
func interrupted(w *wake.Wake) bool {
	return w.Window != nil && w.Confirmed == 0 && !w.InterruptedAt.Before(w.Window.Start)
}

func unconfirmed(w *wake.Wake) bool {
	return w.Confirmed > 0 && w.Confirmed < w.Condition.Confirmations
}

// marks is where a wake's moments fall on an axis. Any may be nil.
type marks struct {
	Window, ClearRun, Closest *band
	WindowName, ClosestName   string
	Tone                      string // of the window: "good", or "bad" for a spell or one that was interrupted
	Beyond                    bool   // the window starts after the axis ends
	Deadline, Now             *position
}

func marksOf(w *wake.Wake, x axis, now time.Time) marks {
	m := marks{Deadline: x.point(w.Condition.ExpiresAt), WindowName: "Window", Tone: "good"}
	switch window := w.Window; {
	case w.Condition.Hazard:
		m.WindowName, m.Tone = "Spell", "bad"
		if window != nil {
			m.Window = x.band(window.Start, window.End)
		}
	case interrupted(w):
		m.Window, m.Tone = x.band(window.Start, window.End), "bad"
	case window != nil:
		m.Window, m.ClearRun = x.band(window.Start, window.End), x.band(window.End, window.ClearUntil)
	case w.Likeliest != nil:
		m.Closest, m.ClosestName = x.band(w.Likeliest.Start, w.Likeliest.End), "Likeliest"
	case w.Closest != nil:
		m.Closest, m.ClosestName = x.band(w.Closest.Start, w.Closest.End), "Closest miss"
	}
	m.Beyond = w.Window != nil && !w.Window.Start.Before(x.until)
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
