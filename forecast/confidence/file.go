package confidence

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	// Version 1 has regressions, and 2 adds a site to them. Version 3 has no
	// regressions, more terms in its site, and members.
	calibrationVersion = 3

	maxFileBytes = 1 << 20
)

// calibration is a model as it is written. The order of the terms, the knots and
// the retentions are all part of its version.
type calibration struct {
	Version int    `json:"version"`
	Basis   string `json:"basis"`

	// Horizon is the longest lead that was fitted, in hours.
	Horizon float64 `json:"horizon_hours"`

	// Ranges bound the regressions' terms to the values that were fitted.
	Ranges map[metric][2]float64 `json:"ranges,omitempty"`

	Errors []errorModel `json:"errors,omitempty"`
}

// errorModel describes the errors of one metric.
type errorModel struct {
	Metric metric `json:"metric"`

	// Regressions are in order of preference. Without any, the metric's profile
	// applies, with the shapes in Bands.
	Regressions []regression `json:"regressions,omitempty"`
	Bands       []band       `json:"bands,omitempty"`

	// WetShare is the share of all hours with precipitation.
	WetShare float64 `json:"wet_share,omitempty"`

	Persistence persistence `json:"persistence"`

	// Correlation is with the error of each metric that comes before this one. With
	// a Site, the profile's is used.
	Correlation []float64 `json:"correlation,omitzero"`

	Site    *siteErrors    `json:"site,omitempty"` // nil in version 1
	Members []memberErrors `json:"members,omitempty"`

	ranks func() *ranks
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
	case head.Version > calibrationVersion:
		return nil, fmt.Errorf("the calibration is of version %d, and this program reads up to version %d; upgrade it, or calibrate again",
			head.Version, calibrationVersion)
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
	file.addRanks()
	return &Model{file: file}, nil
}

// addRanks gives each metric of a checked file the order of its draws.
func (c *calibration) addRanks() {
	var metrics []rule.Metric
	var correlation [][]float64
	for i := range c.Errors {
		e := &c.Errors[i]
		metrics, correlation = append(metrics, e.Metric.Metric), append(correlation, e.Correlation)
		if e.Site != nil {
			e.ranks = profileRanks[profileIndex(e.Metric.Metric)][slices.Index(persistences[:], e.Persistence)]
		} else {
			e.ranks = sync.OnceValue(func() *ranks { return drawRanks(metrics[:i+1], correlation[:i+1], e.Persistence) })
		}
	}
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
