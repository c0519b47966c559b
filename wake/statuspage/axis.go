package statuspage

import (
	"strconv"
	"time"
)

// position is a percentage of a drawing's width. Drawings are laid out in these,
// not scaled, so that text and hatching keep their size on any screen.
type position float64

func (p position) String() string { return strconv.FormatFloat(float64(p), 'f', 2, 64) + "%" }

// Anchor tells which end of a label to put at p, so that it stays in the drawing.
func (p position) Anchor() string {
	switch {
	case p < 20:
		return "start"
	case p > 80:
		return "end"
	}
	return "middle"
}

// band is a stretch of an axis.
type band struct{ X, Width position }

// Label returns where the band's label goes.
func (b band) Label() position {
	middle := b.X + b.Width/2
	switch {
	case middle.Anchor() == "start":
		return b.X
	case middle.Anchor() == "end":
		return b.X + b.Width
	}
	return middle
}

// axis lays time out from left to right. from is before until.
type axis struct{ from, until time.Time }

func (x axis) at(t time.Time) position {
	return position(min(100, max(0, 100*float64(t.Sub(x.from))/float64(x.until.Sub(x.from)))))
}

// point returns nil for a time off the axis.
func (x axis) point(t time.Time) *position {
	if t.Before(x.from) || t.After(x.until) {
		return nil
	}
	return new(x.at(t))
}

// band returns the part of a stretch that is on the axis, or nil.
func (x axis) band(start, end time.Time) *band {
	if width := x.at(end) - x.at(start); width > 0 {
		return &band{x.at(start), width}
	}
	return nil
}

type tick struct {
	X        position
	Label    string
	Midnight bool
	Minor    bool // left out on a narrow screen
}

// ticks marks round local times: up to 14, of which every other one is minor.
func (x axis) ticks(zone *time.Location) []tick {
	const most, margin = 14, 2
	step := 48
	for _, hours := range []int{24, 12, 6, 3, 1} {
		if x.until.Sub(x.from) <= time.Duration(most*hours)*time.Hour {
			step = hours
		}
	}
	var ticks []tick
	year, month, date := x.from.In(zone).Date()
	for hour := 0; ; hour += step {
		t := time.Date(year, month, date, hour, 0, 0, 0, zone)
		if t.After(x.until) {
			return ticks
		}
		// An hour that a clock change skips comes out as another.
		if at := x.at(t); t.Hour() == hour%24 && at >= margin && at <= 100-margin {
			k := tick{X: at, Label: t.Format("15:04"), Midnight: t.Hour() == 0, Minor: hour/step%2 == 1}
			if k.Midnight {
				k.Label = t.Format("Mon 2")
			}
			ticks = append(ticks, k)
		}
	}
}
