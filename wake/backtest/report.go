package backtest

import (
	"math"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// bandEdges divide the stated confidences, most finely where wakes aim.
var bandEdges = [...]float64{0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 1}

// Report is the result of a backtest.
type Report struct {
	Rules     []string  `json:"rules"`
	ForHours  int       `json:"for_hours"`
	From      time.Time `json:"from"`  // the first registration
	Until     time.Time `json:"until"` // the last
	Issuances int       `json:"issuances"`

	// InGaps counts the wakes that lived while the archive's latest issuance was
	// over a day old. They are scored all the same, though an engine would have
	// refused such a forecast.
	InGaps int `json:"wakes_in_gaps"`

	// StandIn names the metrics that no truth file has, for which each hour's
	// last forecast was taken as what happened. That flatters every policy.
	StandIn []string `json:"truth_is_last_forecast_for"`

	// Basis is what the stated confidences rest on. It is empty if none could be
	// stated for the rules.
	Basis string `json:"confidence_basis,omitempty"`

	// Caveats are sentences on how the archive or its source limits these figures.
	Caveats []string `json:"caveats"`

	// Hazard is set for a hazard wake, in place of the policies, months and spells.
	Hazard *Hazard `json:"hazard,omitempty"`

	Chosen  Score `json:"chosen,omitzero"`  // the wake as given
	Default Score `json:"default,omitzero"` // without confidence, confirmations, watch, guard or repeat
	Polling Score `json:"polling,omitzero"` // the default, checked every 15 minutes

	Steps []Step `json:"steps"` // empty if no chance can be stated for the rules

	Months      []Month `json:"months"`
	Reliability []Band  `json:"reliability"` // of the chosen policy; no band is empty
	Spells      Spells  `json:"as_warning"`  // of the chosen policy

	// Learned is what had been learned by the last check, under [Config.Learn].
	Learned *confidence.Learner `json:"-"`

	// Wakes are those of the chosen policy, in the order registered. For a hazard
	// there is one for each message, which was sent at SettledAt.
	Wakes []Wake `json:"-"`
}

// Score sums up one policy. Percentages are of all wakes.
type Score struct {
	Wakes int `json:"wakes"`

	// Unscored counts the wakes whose truth is too incomplete to tell. They are
	// neither false nor missed.
	Unscored int `json:"unscored"`

	MetPct    float64 `json:"met_pct"`
	FalsePct  float64 `json:"false_pct"`  // met, for a window that did not hold
	MissedPct float64 `json:"missed_pct"` // expired, although a window held
	Calls     float64 `json:"calls_per_wake"`
	WaitHours float64 `json:"wait_hours"` // the mean from registering to the window's start

	// LikeliestFalsePct is FalsePct for someone who takes each event's likeliest window
	// in place of its first. It is nil if no chance was stated.
	LikeliestFalsePct *float64 `json:"likeliest_false_pct"`

	// CalibrationGap is the mean stated confidence less the share that held,
	// without its sign. It is nil if none was stated.
	CalibrationGap *float64 `json:"calibration_gap"`
}

// Month tells how the wakes that were registered in one month went.
type Month struct {
	Month     string  `json:"month"`      // such as "2024-03", in UTC
	WindowPct float64 `json:"window_pct"` // for how many a window really came
	Score
}

// Band is the wakes whose stated confidence was from From up to Until.
type Band struct {
	From   float64 `json:"from"`
	Until  float64 `json:"until"`
	Wakes  int     `json:"wakes"`
	Stated float64 `json:"stated"` // the mean confidence
	Held   float64 `json:"held"`   // the share of windows that held
}

// Wake is what was decided for one registration. It owes nothing to the
// truth of any hour that had not ended.
type Wake struct {
	RegisteredAt time.Time         `json:"registered_at"`
	SettledAt    time.Time         `json:"settled_at"`
	Type         webhook.EventType `json:"type"`
	WindowStart  *time.Time        `json:"window_start"` // nil if it expired
	Confidence   *float64          `json:"confidence"`   // nil if none was stated
	Calls        int               `json:"calls"`
}

func wakeOf(r wake.Replayed) Wake {
	w := Wake{r.RegisteredAt, r.SettledAt.Truncate(time.Second), webhook.Expired, nil, r.Confidence, r.Calls}
	if r.Window != nil {
		w.Type, w.WindowStart = webhook.Met, &r.Window.Start
	}
	return w
}

func (t *trial) newReport(from, until time.Time) *Report {
	return &Report{
		Rules: t.Spec.Rules, ForHours: t.Spec.ForHours, From: from, Until: until, Issuances: t.Archive.Len(),
		StandIn: t.standIn.Names(), Reliability: []Band{}, Months: []Month{}, Caveats: t.caveats(), Basis: t.basis(), Learned: t.learned,
	}
}

func (t *trial) basis() string {
	switch {
	case t.Calibration.Supports(t.rules) != nil:
		return ""
	case t.CrossValidate:
		return "For each month, the errors of the archive's other months."
	case t.Learn && t.learned.Days() > 0:
		return learnedBasis(t.learned.Days())
	}
	return t.Calibration.Basis()
}

func (t *trial) report(months []*month) *Report {
	r := t.newReport(months[0].registered[0], slices.MaxFunc(months[len(months)-1].registered, time.Time.Compare))
	var chosen, standard, polling tally
	var spells spellTally
	for _, m := range months {
		truth := t.truthFor(m)
		var own tally
		for i, w := range m.chosen {
			came := t.came(truth, w.RegisteredAt)
			own.add(t, truth, w, came)
			chosen.add(t, truth, w, came)
			if !t.Brief {
				standard.add(t, truth, m.standard[i], came)
				polling.add(t, truth, m.polling[i], came)
			}
			if !t.isJob() {
				spells.add(t, truth, w.RegisteredAt, m.announced[i])
			}
			r.Wakes = append(r.Wakes, wakeOf(w))
			if inGap(t.Archive, w.RegisteredAt, w.SettledAt) {
				r.InGaps++
			}
		}
		r.Months = append(r.Months, Month{m.start.Format("2006-01"), percent(own.came, own.wakes), own.score()})
	}
	r.Chosen, r.Default, r.Polling, r.Spells = chosen.score(), standard.score(), polling.score(), spells.score()
	for i, b := range chosen.bands {
		if n := float64(b.wakes); n > 0 {
			r.Reliability = append(r.Reliability, Band{bandEdges[i], bandEdges[i+1], b.wakes, round(b.stated / n), round(b.held / n)})
		}
	}
	return r
}

// truthFor returns the hours that bear on a month's wakes. A series for the
// whole archive would be too long after some years.
func (t *trial) truthFor(m *month) *rule.Series {
	index := func(at time.Time) int {
		i, _ := slices.BinarySearchFunc(t.happened, at, func(h rule.Hour, at time.Time) int { return h.Start.Compare(at) })
		return i
	}
	const margin = (rule.MaxSpanHours + 1) * time.Hour
	return rule.NewSeries(t.happened[index(m.start.Add(-margin)):index(m.start.AddDate(0, 1, 0).Add(t.within+margin))], t.place)
}

// came tells whether any window held that a wake could have announced: Holds if
// one did, Fails if none did, and otherwise Missing.
func (t *trial) came(truth *rule.Series, registered time.Time) rule.Verdict {
	earliest := registered.Add(hours(t.Spec.MinNoticeHours))
	lastStart := registered.Add(t.within - hours(t.Spec.ForHours))
	start, _ := truth.Bounds() // not every source's hours begin on the hour
	if start.IsZero() {
		return rule.Missing
	}
	verdict, judge := rule.Fails, t.judgeFrom(truth, registered.Add(t.within))
	for start = start.Add(earliest.Sub(start).Truncate(time.Hour)); !start.After(lastStart); start = start.Add(time.Hour) {
		switch v := judge(start); {
		case start.Before(earliest):
		case v == rule.Holds:
			return v
		case v != rule.Fails:
			verdict = rule.Missing
		}
	}
	return verdict
}

// verdict is on the window that a wake announced or, if it announced none, on
// whether one came.
func (t *trial) verdict(truth *rule.Series, w wake.Replayed, came rule.Verdict) rule.Verdict {
	switch {
	case w.Window != nil && t.isJob():
		return t.judgePlan(truth, w.Steps)
	case w.Window != nil:
		return t.rules.Judge(truth, w.Window.Start, t.Spec.ForHours)
	case t.beyondReach():
		return rule.Missing
	}
	return came
}

type tally struct {
	wakes, unscored, met, wrong, likeliestWrong, missed, came, calls int

	wait  float64
	bands [len(bandEdges) - 1]struct {
		wakes        int
		stated, held float64
	}
}

func (c *tally) add(t *trial, truth *rule.Series, w wake.Replayed, came rule.Verdict) {
	verdict := t.verdict(truth, w, came)
	c.wakes++
	c.calls += w.Calls
	if came == rule.Holds {
		c.came++
	}
	met, held := w.Window != nil, verdict == rule.Holds
	if met {
		c.met++
		c.wait += w.Window.Start.Sub(w.RegisteredAt).Hours()
	}
	switch {
	case !held && verdict != rule.Fails:
		c.unscored++
		return
	case met && !held:
		c.wrong++
	case !met && held:
		c.missed++
	}
	if w.Likeliest != nil && t.rules.Judge(truth, w.Likeliest.Start, t.Spec.ForHours) == rule.Fails {
		c.likeliestWrong++
	}
	if w.Confidence != nil {
		above := slices.IndexFunc(bandEdges[1:], func(edge float64) bool { return *w.Confidence < edge || edge == 1 })
		b := &c.bands[above]
		b.wakes, b.stated = b.wakes+1, b.stated+*w.Confidence
		if held {
			b.held++
		}
	}
}

func (c *tally) score() Score {
	if c.wakes == 0 {
		return Score{}
	}
	s := Score{
		Wakes: c.wakes, Unscored: c.unscored,
		MetPct: percent(c.met, c.wakes), FalsePct: percent(c.wrong, c.wakes), MissedPct: percent(c.missed, c.wakes),
		Calls: round(float64(c.calls) / float64(c.wakes)), WaitHours: round(c.wait / float64(max(1, c.met))),
	}
	stated, excess := 0, 0.0
	for _, b := range c.bands {
		stated, excess = stated+b.wakes, excess+b.stated-b.held
	}
	if stated > 0 {
		s.CalibrationGap = new(round(math.Abs(excess) / float64(stated)))
		s.LikeliestFalsePct = new(percent(c.likeliestWrong, c.wakes))
	}
	return s
}

func percent(part, whole int) float64 { return round(100 * float64(part) / float64(whole)) }

func round(v float64) float64 { return math.Round(v*1000) / 1000 }
