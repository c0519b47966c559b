package decision

import (
	"iter"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

// Choice is the window that a wake would wait for.
type Choice struct {
	Window *rule.Window // nil if there is none

	// TooUnlikely is set if the forecast shows windows, but none with the
	// required confidence. Likeliest is then the best of them, if chances are known.
	TooUnlikely bool
	Likeliest   *rule.Window
}

// Choose returns the window that a wake registered now would wait for.
func (p *Plan) Choose(f *Forecast, chances Chances, now time.Time) Choice {
	return p.chooseWindow(p.unannouncedRuns(nil, f.Series, now), chances)
}

// chooseWindow returns the first window of the clear runs. With a target
// confidence it returns the first window that reaches the target, and failing
// that the likeliest window, unless the target is required.
func (p *Plan) chooseWindow(runs iter.Seq[rule.Window], chances Chances) Choice {
	var likeliest *rule.Window
	best := -1.0
	for run := range runs {
		if p.Confidence == 0 || p.NoChance && !p.RequireConfidence {
			return Choice{Window: &run}
		}
		if p.RequireConfidence && p.Unsupported != nil { // the calibration has changed since the wake was registered
			return Choice{TooUnlikely: true}
		}
		for w := run; !w.End.After(run.ClearUntil) && !w.End.After(p.ExpiresAt); w.Start, w.End = w.Start.Add(time.Hour), w.End.Add(time.Hour) {
			chance := chances.Chance(p, w.Start)
			if chance >= p.Confidence {
				return Choice{Window: new(w)}
			}
			if chance > best {
				best, likeliest = chance, new(w)
			}
		}
	}
	if p.RequireConfidence {
		return Choice{TooUnlikely: likeliest != nil, Likeliest: likeliest}
	}
	return Choice{Window: likeliest}
}
