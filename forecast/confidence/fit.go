package confidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/rule"
)

// minFitDays is the least evidence for a model that will never learn more.
const minFitDays = 14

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

// Fit runs a [Learner] over an archive of at least 14 days, and forgets none of
// them. A metric that the archive does not teach keeps the built-in model. The
// same archive always gives the same model.
func Fit(ctx context.Context, cfg FitConfig) (*Model, error) {
	a := cfg.Archive
	if a == nil {
		return nil, errors.New("confidence: FitConfig.Archive is required")
	}
	basis := cmp.Or(cfg.Basis, describe(a))
	if err := checkBasis(basis); err != nil {
		return nil, err
	}
	unseen, measured := truthOf(a)
	if cfg.Skip != nil {
		unseen = slices.DeleteFunc(unseen, func(o forecast.Observation) bool { return cfg.Skip(o.Hour.Start) })
	}

	l := Learner{forFile: true}
	for i := 0; i < a.Len(); {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		is := a.At(i)
		ended := slices.IndexFunc(unseen, func(o forecast.Observation) bool { return o.Hour.Start.Add(time.Hour).After(is.IssuedAt) })
		if ended < 0 {
			ended = len(unseen)
		}
		l.AddObservations(unseen[:ended], is.IssuedAt)
		unseen = unseen[ended:]

		f := forecast.Forecast{Hours: is.Hours, Members: is.Members, Site: is.Site, FetchedAt: is.IssuedAt}
		if !measured { // a forecast that stands in for the truth cannot be scored against itself
			f.Hours = slices.DeleteFunc(slices.Clone(f.Hours), func(h rule.Hour) bool { return a.Latest(h.Start.Add(time.Hour-1)) <= i })
		}
		l.AddForecast(&f, 0)
		i = 1 + a.Latest(is.IssuedAt.Truncate(periodSeconds*time.Second).Add(periodSeconds*time.Second-1))
	}
	if len(unseen) > 0 {
		l.AddObservations(unseen, unseen[len(unseen)-1].Hour.Start.Add(time.Hour))
	}
	if l.Days() < minFitDays {
		return nil, fmt.Errorf("the archive is too short to calibrate on: it needs %d days of forecasts, and of what then happened, "+
			"for one of %s, and has %d", minFitDays, learned(), l.Days())
	}
	return l.Model(basis), nil
}

// learned returns the metrics that a station can teach.
func learned() (all rule.Metrics) {
	for i := range learnedCount {
		all |= rule.MetricsOf(profiles[i].metric)
	}
	return all
}

// truthOf returns the archive's measured hours or, if it has none, each hour's last forecast.
func truthOf(a *archive.Archive) (truth []forecast.Observation, measured bool) {
	if truth = a.Observations(); len(truth) > 0 {
		return truth, true
	}
	hours, _ := a.Truth(learned())
	for _, h := range hours {
		truth = append(truth, forecast.Observation{Hour: h})
	}
	return truth, false
}

func describe(a *archive.Archive) string {
	first, last := a.Span()
	truth := "its truth files"
	if len(a.Observations()) == 0 {
		truth = "each hour's last forecast"
	}
	is := a.At(0)
	source := strings.Trim(fmt.Sprintf("%.40q", cmp.Or(is.Source, "archived")), `"`)
	return fmt.Sprintf("Errors of %s forecasts at %s from %s to %s, against %s.",
		source, is.Site, first.Format(time.DateOnly), last.Format(time.DateOnly), truth)
}
