package statuspage

import (
	"fmt"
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

// ticksFromNow marks the quarters of an axis that starts now. The marks are
// lengths of time, because the wakes of a list may be in different zones.
func (x axis) ticksFromNow() []tick {
	ticks := []tick{{Label: "now"}}
	for quarter := range 4 {
		ahead := x.until.Sub(x.from) * time.Duration(quarter+1) / 4
		label := fmt.Sprintf("+%.0f h", ahead.Hours())
		if x.until.Sub(x.from) > 2*day {
			label = fmt.Sprintf("+%d d", ahead/day)
		}
		ticks = append(ticks, tick{X: x.at(x.from.Add(ahead)), Label: label})
	}
	return ticks
}

// ticks marks up to 14 round local times. A narrow screen labels up to 6 of them.
func (x axis) ticks(zone *time.Location) []tick {
	const most, margin = 14, 2
	step := 48
	for _, hours := range []int{24, 12, 6, 3, 1} {
		if x.until.Sub(x.from) <= time.Duration(most*hours)*time.Hour {
			step = hours
		}
	}
	stride := narrowStride(step, x.until.Sub(x.from))
	var ticks []tick
	year, month, date := x.from.In(zone).Date()
	for hour := 0; ; hour += step {
		t := time.Date(year, month, date, hour, 0, 0, 0, zone)
		if t.After(x.until) {
			return ticks
		}
		// An hour that a clock change skips comes out as another.
		if at := x.at(t); t.Hour() == hour%24 && at >= margin && at <= 100-margin {
			k := tick{X: at, Label: t.Format("15:04"), Midnight: t.Hour() == 0, Minor: hour/step%stride != 0}
			if k.Midnight {
				k.Label = t.Format("Mon 2")
			}
			ticks = append(ticks, k)
		}
	}
}

// narrowStride returns how many ticks apart the labels are on a narrow screen. It
// divides a day evenly, so that midnights keep their labels.
func narrowStride(stepHours int, span time.Duration) int {
	const most = 5 // gaps between labels
	stride := 1
	for span > time.Duration(most*stride*stepHours)*time.Hour ||
		stepHours < 24 && 24%(stride*stepHours) != 0 && (stride*stepHours)%24 != 0 {
		stride++
	}
	return stride
}
