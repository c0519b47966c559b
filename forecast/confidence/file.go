package confidence

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	fittedVersion = 1 // as Fit writes it
	siteVersion   = 2 // adds errorModel.Site, which a reader must not ignore

	maxFileBytes  = 1 << 20
	maxBasisBytes = 300
	maxFigure     = 1e6 // far above any that is fitted, and far from overflow
)

// calibration is a model as it is written. The order of the terms in terms.go,
// the knots and the memories are all part of its version.
type calibration struct {
	Version int    `json:"version"`
	Basis   string `json:"basis"`

	// Horizon is the longest lead that was fitted, in hours.
	Horizon float64 `json:"horizon_hours"`

	// Ranges bound the predictors to the values that were fitted, so that no
	// regression is extended beyond its evidence.
	Ranges map[metric][2]float64 `json:"ranges"`

	Errors []errorModel `json:"errors"`
}

// errorModel describes the errors of one metric.
type errorModel struct {
	Metric metric `json:"metric"`

	// Regressions are in order of preference. The last needs no other metric.
	Regressions []regression `json:"regressions,omitempty"`

	// WetShare is the share of all hours with precipitation.
	WetShare float64 `json:"wet_share,omitempty"`

	// Persistence splits the error's variance among the memories.
	Persistence []float64 `json:"persistence"`

	// Correlation is with the error of each metric that comes before this one.
	Correlation []float64 `json:"correlation"`

	// Site is set in the built-in model and in learned ones.
	Site *siteErrors `json:"site,omitempty"`
}

// usesBuiltInRain reports whether [sheet.builtInRain] stands in for Regressions.
func (e *errorModel) usesBuiltInRain() bool { return e.Metric.Metric == rule.Precip && e.Site != nil }

// regression gives the distribution of one hour's true value. All its
// coefficients are for the same terms.
type regression struct {
	With []metric `json:"with"` // the other metrics that it reads

	Wet    []float64 `json:"wet,omitempty"` // log odds of any precipitation
	Centre []float64 `json:"centre"`        // the error; for precipitation, the log of the amount
	Spread []float64 `json:"spread"`        // log of the mean distance from the centre
	Bands  []band    `json:"bands"`         // ascending; precipitation has one
}

func (r *regression) needs(own rule.Metric) rule.Metrics {
	all := rule.MetricsOf(own)
	for _, m := range r.With {
		all |= rule.MetricsOf(m.Metric)
	}
	return all
}

// metric is written by name.
type metric struct{ rule.Metric }

func (m metric) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

func (m *metric) UnmarshalText(name []byte) (err error) {
	m.Metric, err = rule.ParseMetric(string(name))
	return err
}

// Load reads a model that [Model.WriteTo] wrote, of up to 1 MiB.
func Load(r io.Reader) (*Model, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, textunicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("read the calibration: %w", err)
	}
	if len(text) > maxFileBytes {
		return nil, errors.New("the calibration is over the limit of 1 MiB; expected a file that calibrate wrote")
	}
	var head struct{ Version int }
	switch err := json.Unmarshal(text, &head); {
	case err != nil:
		return nil, fmt.Errorf("the calibration is not the JSON that calibrate writes: %w", err)
	case head.Version > siteVersion:
		return nil, fmt.Errorf("the calibration is of version %d, and this program reads up to version %d; upgrade it, or calibrate again", head.Version, siteVersion)
	case head.Version < 1:
		return nil, errors.New("the calibration names no version; expected a file that calibrate wrote")
	}
	var file calibration
	if err = json.Unmarshal(text, &file); err == nil {
		err = file.check()
	}
	if err != nil {
		return nil, fmt.Errorf("the calibration is damaged: %w", err)
	}
	return newModel(file), nil
}

// WriteTo writes the model as JSON. It holds fitted figures only, and none of
// the forecasts that they came from.
func (m *Model) WriteTo(w io.Writer) (int64, error) {
	text, err := json.Marshal(m.file)
	if err != nil {
		return 0, fmt.Errorf("write the calibration: %w", err)
	}
	// A line for each part keeps the file short, and its changes legible.
	breaks := strings.NewReplacer(`{"metric":`, "\n"+`{"metric":`, `{"with":`, "\n "+`{"with":`, `{"level":`, "\n  "+`{"level":`)
	n, err := io.WriteString(w, breaks.Replace(string(text))+"\n")
	return int64(n), err
}

func checkBasis(basis string) error {
	if strings.TrimSpace(basis) == "" || len(basis) > maxBasisBytes || strings.ContainsFunc(basis, unicode.IsControl) {
		return fmt.Errorf("basis must be one line of 1 to %d bytes", maxBasisBytes)
	}
	return nil
}

func (c *calibration) check() error {
	if err := checkBasis(c.Basis); err != nil {
		return err
	}
	if c.Horizon < 1 || len(c.Errors) == 0 {
		return errors.New("it needs horizon_hours of 1 or more, and at least one entry in errors")
	}
	var seen rule.Metrics
	for i, e := range c.Errors {
		own := e.Metric.Metric
		if !modellable.Has(own) || seen.Has(own) {
			return fmt.Errorf("%s is repeated, or cannot have an error model", own)
		}
		seen |= rule.MetricsOf(own)
		if err := c.checkErrors(&e, i); err != nil {
			return fmt.Errorf("%s: %w", own, err)
		}
	}
	return nil
}

func (c *calibration) checkErrors(e *errorModel, index int) error {
	switch last := len(e.Regressions) - 1; {
	case last < 0 && !e.usesBuiltInRain() || last >= 0 && len(e.Regressions[last].With) > 0:
		return errors.New("its last regression must need no other metric")
	case !figures(e.Persistence, len(memories), 0, 1) || slices.Max(e.Persistence) == 0:
		return fmt.Errorf("persistence must be %d shares", len(memories))
	case !figures(e.Correlation, index, -1, 1):
		return fmt.Errorf("correlation must be %d figures from -1 to 1", index)
	case e.WetShare < 0 || e.WetShare > 1:
		return errors.New("wet_share must be from 0 to 1")
	}
	if e.Site != nil {
		if !builtInMetrics.Has(e.Metric.Metric) {
			return errors.New("it cannot have a site")
		}
		if err := e.Site.check(); err != nil {
			return err
		}
	}
	for _, r := range e.Regressions {
		for m := range r.needs(e.Metric.Metric).All() {
			if bounds, ok := c.Ranges[metric{m}]; !ok || !figures(bounds[:], 2, m.Info().Min, m.Info().Max) || bounds[0] > bounds[1] {
				return fmt.Errorf("ranges must give the least and greatest %s", m)
			}
		}
		n := termCount(e.Metric.Metric, r.With)
		fits := func(v []float64) bool { return figures(v, n, -maxFigure, maxFigure) }
		if !fits(r.Centre) || !fits(r.Spread) || e.Metric.Metric == rule.Precip && !fits(r.Wet) {
			return fmt.Errorf("a regression on %d other metrics must have %d coefficients in each list", len(r.With), n)
		}
		if err := checkBands(r.Bands); err != nil {
			return err
		}
	}
	return nil
}

func checkBands(bands []band) error {
	if len(bands) == 0 || len(bands) > len(bandEdges) {
		return fmt.Errorf("a regression must have from 1 to %d bands", len(bandEdges))
	}
	for i, b := range bands {
		if math.Abs(b.Level) > maxFigure || i > 0 && b.Level < bands[i-1].Level {
			return errors.New("the levels of its bands must ascend")
		}
		if !figures(b.Shape, knots, -maxFigure, maxFigure) || !slices.IsSorted(b.Shape) {
			return fmt.Errorf("shape must be %d ascending figures", knots)
		}
	}
	return nil
}

func figures(values []float64, count int, low, high float64) bool {
	return len(values) == count && !slices.ContainsFunc(values, func(v float64) bool { return v < low || v > high || math.IsNaN(v) })
}
