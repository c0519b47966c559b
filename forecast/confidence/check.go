package confidence

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	maxBasisBytes = 300
	maxBands      = 7
	maxFigure     = 1e6 // far above any that is fitted, and far from overflow
)

func checkBasis(basis string) error {
	if strings.TrimSpace(basis) == "" || len(basis) > maxBasisBytes || strings.ContainsFunc(basis, unicode.IsControl) {
		return fmt.Errorf("basis must be one line of 1 to %d bytes", maxBasisBytes)
	}
	return nil
}

// check returns an error unless every figure can be used.
func (c *calibration) check() error {
	if err := checkBasis(c.Basis); err != nil {
		return err
	}
	if c.Horizon < 1 || c.Version < calibrationVersion && len(c.Errors) == 0 {
		return errors.New("it needs horizon_hours of 1 or more, and at least one entry in errors")
	}
	var seen rule.Metrics
	for i := range c.Errors {
		e := &c.Errors[i]
		own := e.Metric.Metric
		if !(profiled | fromAir).Has(own) || seen.Has(own) {
			return fmt.Errorf("%s is repeated, or cannot have an error model", own)
		}
		seen |= rule.MetricsOf(own)
		if err := errors.Join(e.check(i), c.checkRegressions(e)); err != nil {
			return fmt.Errorf("%s: %w", own, err)
		}
	}
	return nil
}

func (e *errorModel) check(index int) error {
	unusable := func(m memberErrors) bool {
		return !figures([]float64{m.Weight, m.Variance, math.Abs(m.Offset)}, 3, 0, maxFigure) || m.Weight < leastWeight/2
	}
	switch {
	case !figures(e.Persistence[:], len(retentions), 0, 1) || e.Persistence == persistence{}:
		return fmt.Errorf("persistence must be %d shares", len(retentions))
	case (e.Site == nil || e.Correlation != nil) && !figures(e.Correlation, index, -1, 1):
		return fmt.Errorf("correlation must be %d figures from -1 to 1", index)
	case e.WetShare < 0 || e.WetShare > 1:
		return errors.New("wet_share must be from 0 to 1")
	case len(e.Members) > maxMembers || slices.ContainsFunc(e.Members, unusable):
		return fmt.Errorf("it can have up to %d members, each with a weight above zero", maxMembers)
	case e.Site == nil:
		return nil
	case !profiled.Has(e.Metric.Metric):
		return errors.New("it cannot have a site")
	case !slices.Contains(persistences[:], e.Persistence):
		return errors.New("persistence must be as it was written")
	}
	return e.Site.check()
}

func (e *siteErrors) check() error {
	n := len(e.Precision)
	ok := (n == siteTermCount || n == siteTermCountV2) && coefficients(e.Bias, n) && coefficients(e.Spread, n)
	for i, row := range e.Precision {
		ok = ok && coefficients(row, i+1) && row[i] > 1/maxFigure
	}
	if !ok {
		return errors.New("site must have a bias, a spread and a triangle of precision, as they were written")
	}
	return nil
}

func (c *calibration) checkRegressions(e *errorModel) error {
	own := e.Metric.Metric
	switch last := len(e.Regressions) - 1; {
	case last < 0 && e.Site != nil && own == rule.Precip && e.Bands == nil:
		return nil
	case last < 0 && e.Site != nil:
		return checkBands(e.Bands)
	case last < 0 || len(e.Regressions[last].With) > 0:
		return errors.New("its last regression must need no other metric")
	}
	for _, r := range e.Regressions {
		for _, m := range append([]metric{e.Metric}, r.With...) {
			bounds, ok := c.Ranges[m]
			if !ok || !figures(bounds[:], 2, m.Info().Min, m.Info().Max) || bounds[0] > bounds[1] {
				return fmt.Errorf("ranges must give the least and greatest %s", m)
			}
		}
		n := r.termCount(own)
		if !coefficients(r.Centre, n) || !coefficients(r.Spread, n) || own == rule.Precip && !coefficients(r.Wet, n) {
			return fmt.Errorf("a regression on %d other metrics must have %d coefficients in each list", len(r.With), n)
		}
		if err := checkBands(r.Bands); err != nil {
			return err
		}
	}
	return nil
}

func checkBands(bands []band) error {
	if len(bands) == 0 || len(bands) > maxBands {
		return fmt.Errorf("it must have from 1 to %d bands", maxBands)
	}
	for i, b := range bands {
		if math.Abs(b.Level) > maxFigure || i > 0 && b.Level < bands[i-1].Level {
			return errors.New("the levels of its bands must ascend")
		}
		if !coefficients(b.Shape, knots) || !slices.IsSorted(b.Shape) {
			return fmt.Errorf("shape must be %d ascending figures", knots)
		}
	}
	return nil
}

func coefficients(values []float64, count int) bool {
	return figures(values, count, -maxFigure, maxFigure)
}

func figures(values []float64, count int, low, high float64) bool {
	return len(values) == count && !slices.ContainsFunc(values, func(v float64) bool { return v < low || v > high || math.IsNaN(v) })
}
