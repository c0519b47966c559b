package confidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	// Neighbouring issuances are nearly alike, so a sample with about this many
	// hours loses little, and bounds the time and memory that a fit takes.
	sampleHours = 1500 * 72

	// The least evidence for a regression, in distinct hours that happened.
	minHours    = 14 * 24
	minWetHours = 24
)

// FitConfig tells [Fit] what to fit.
type FitConfig struct {
	// Archive holds the forecasts and what followed. Required.
	Archive *archive.Archive

	// Basis is the sentence for [Model.Basis], of up to 300 bytes. The default
	// names the archive's source, site, dates and kind of truth.
	Basis string

	// Skip, if set, leaves out the hours for whose start it is true, so that the
	// model can be scored on weather that it has not seen.
	Skip func(hour time.Time) bool
}

// Fit measures the errors of an archive's forecasts. A metric gets a model if
// it was forecast for at least 14 days' worth of hours whose truth is known;
// precipitation also needs 24 of them to be wet. Any other keeps the built-in
// model. The same archive always gives the same model.
func Fit(ctx context.Context, cfg FitConfig) (*Model, error) {
	if cfg.Archive == nil {
		return nil, errors.New("confidence: FitConfig.Archive is required")
	}
	wanted := modellable
	if len(cfg.Archive.Observations()) > 0 {
		wanted &^= Default().Metrics() // which is truer than a fit against the last forecast
	}
	happened, standIn := cfg.Archive.Truth(wanted)
	if cfg.Skip != nil {
		happened = slices.DeleteFunc(happened, func(h rule.Hour) bool { return cfg.Skip(h.Start) })
	}
	f := fitter{
		file:  calibration{Version: fittedVersion, Basis: cmp.Or(cfg.Basis, describe(cfg.Archive, standIn)), Ranges: map[metric][2]float64{}},
		truth: rule.NewSeries(happened, rule.Place{}),
	}
	if err := checkBasis(f.file.Basis); err != nil {
		return nil, err
	}
	f.sample(cfg.Archive, standIn != 0)

	var scores []scoreSheet
	for own := range (cfg.Archive.Metrics() & modellable).All() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		e, fitted, ok := f.fitMetric(own, cfg.Archive.Metrics())
		if !ok {
			continue
		}
		e.Persistence, e.Correlation = fitted.persistence(), []float64{}
		for _, other := range scores {
			e.Correlation = append(e.Correlation, fitted.correlation(other, 0))
		}
		rounded(e.Correlation)
		f.file.Errors, scores = append(f.file.Errors, e), append(scores, fitted)
	}
	if len(f.file.Errors) == 0 {
		return nil, fmt.Errorf("the archive is too short to calibrate on: it needs %d days of forecasts, and of what then happened, for one of %s", minHours/24, modellable)
	}
	if err := f.file.check(); err != nil {
		return nil, fmt.Errorf("the archive's errors cannot be fitted: %w", err)
	}
	return newModel(f.file), nil
}

func describe(a *archive.Archive, standIn rule.Metrics) string {
	first, last := a.Span()
	truth := "its truth files or, where they lack a metric, each hour's last forecast"
	switch {
	case standIn == 0:
		truth = "its truth files"
	case len(a.Observations()) == 0:
		truth = "each hour's last forecast"
	}
	is := a.At(0)
	source := strings.Trim(fmt.Sprintf("%.40q", cmp.Or(is.Source, "archived")), `"`)
	return fmt.Sprintf("Errors of %s forecasts at %s from %s to %s, against %s.", source, is.Site, first.Format(time.DateOnly), last.Format(time.DateOnly), truth)
}

type fitter struct {
	file   calibration
	truth  *rule.Series
	sheets []*sheet
	room   []float64 // for the terms of one regression after another
	scored [][]bool  // by sheet and slot: whether the hour is evidence
}

// sample chooses the issuances and hours to fit on, and notes their ranges.
func (f *fitter) sample(a *archive.Archive, standIn bool) {
	wanted := float64(sampleHours / len(a.At(a.Len()/2).Hours))
	for i := range a.Len() {
		// Steps of the golden ratio are even, yet favour no time of day.
		if _, place := math.Modf(float64(i) * math.Phi); place*float64(a.Len()) >= wanted {
			continue
		}
		is := a.At(i)
		s := newSheet(rule.NewSeries(is.Hours, rule.Place{Lat: is.Site.Lat, Lng: is.Site.Lng}), is.IssuedAt, &f.file)
		scored := make([]bool, s.slots)
		for _, h := range is.Hours {
			// A forecast that stands in for the truth cannot be scored against itself.
			itself := standIn && a.Latest(h.Start.Add(time.Hour-time.Nanosecond)) <= i
			slot := int(h.Start.Sub(s.first) / time.Hour)
			if itself || s.lead(slot) == 0 || slot >= s.slots || len(f.truth.Hours(h.Start, h.Start.Add(time.Second))) == 0 {
				continue
			}
			scored[slot] = true
			f.file.Horizon = max(f.file.Horizon, math.Ceil(s.lead(slot)))
			f.widenRanges(&h)
		}
		f.sheets, f.scored = append(f.sheets, s), append(f.scored, scored)
	}
}

func (f *fitter) widenRanges(h *rule.Hour) {
	for m := range (h.Metrics() & (modellable | common)).All() {
		v, _ := h.Value(m)
		bounds, ok := f.file.Ranges[metric{m}]
		if !ok {
			bounds = [2]float64{v, v}
		}
		f.file.Ranges[metric{m}] = [2]float64{min(bounds[0], v), max(bounds[1], v)}
	}
}

// fitMetric fits a regression for each set of predictors that a source is likely
// to have. It also returns the scores of the first, which is the best informed.
func (f *fitter) fitMetric(own rule.Metric, have rule.Metrics) (e errorModel, scores scoreSheet, ok bool) {
	const chance = 1 << rule.PrecipProbability
	others := have & common &^ rule.MetricsOf(own)
	choices := []rule.Metrics{others, others &^ chance, 0}
	if own == rule.Precip {
		choices = []rule.Metrics{others, others & chance, others &^ chance, 0}
	}
	e.Metric = metric{own}
	for i, choice := range choices {
		if slices.Contains(choices[i+1:], choice) {
			continue
		}
		with := []metric{}
		for m := range choice.All() {
			with = append(with, metric{m})
		}
		r, fitted, enough := f.fitRegression(&e, with)
		if ok = enough; !ok {
			continue
		}
		if r.With = with; len(e.Regressions) == 0 {
			scores = fitted
		}
		e.Regressions = append(e.Regressions, r)
	}
	return e, scores, ok
}

// cell is one hour of one issuance.
type cell struct{ sheet, slot int }

func (f *fitter) fitRegression(e *errorModel, with []metric) (r regression, scores scoreSheet, ok bool) {
	own := e.Metric.Metric
	var amounts table
	rows := table{terms: f.room[:0]}
	defer func() { f.room = rows.terms }()
	var cells []cell
	var terms, levels []float64
	hours, wetHours := map[int64]bool{}, map[int64]bool{}
	for i, s := range f.sheets {
		for slot, scored := range f.scored[i] {
			start := s.start(slot)
			actual, known := f.truth.Value(own, start)
			if !scored || !known {
				continue
			}
			if terms, ok = s.terms(terms[:0], own, with, slot); !ok {
				continue
			}
			cells, hours[start.Unix()] = append(cells, cell{i, slot}), true
			switch expected, _ := s.series.Value(own, start); {
			case own != rule.Precip:
				rows.add(terms, scaled(own, actual)-scaled(own, expected))
				levels = append(levels, scaled(own, expected))
			case actual > 0:
				rows.add(terms, 1)
				amounts.add(terms, math.Log(actual))
				wetHours[start.Unix()] = true
			default:
				rows.add(terms, 0)
			}
		}
	}
	if len(hours) < minHours || own == rule.Precip && (len(wetHours) < minWetHours || len(wetHours) == len(hours)) {
		return r, scores, false
	}
	scores = newScoreSheet(f.sheets, own == rule.Precip)
	if own != rule.Precip {
		r, distances := rows.distribution()
		for i := range levels {
			levels[i] += dot(r.Centre, rows.row(i))
		}
		sorted := slices.Sorted(slices.Values(distances))
		r.Bands = fitBands(levels, distances, shapeOf(sorted), len(hours))
		for i, c := range cells {
			below, _ := slices.BinarySearch(sorted, distances[i])
			scores.set(c, score{normal: normalScore((float64(below) + 0.5) / float64(len(sorted)))})
		}
		return r, scores, true
	}
	e.WetShare = roundedOne(mean(rows.targets))
	r, distances := amounts.distribution()
	slices.Sort(distances)
	r.Wet, r.Bands = rows.logOdds(), []band{{Shape: rounded(shapeOf(distances))}}
	for i, c := range cells {
		wet := max(1e-6, min(logistic(dot(r.Wet, rows.row(i))), 1-1e-6))
		scores.set(c, score{normal: normalScore(1 - wet), surprise: rows.targets[i] - wet})
	}
	return r, scores, true
}
