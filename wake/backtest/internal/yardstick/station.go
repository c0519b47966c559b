package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/rule"
)

// openStation opens the forecasts of a folder with one file as their truth, and
// with that truth's mean bias multiplied by a factor.
func openStation(ctx context.Context, forecasts, truth string, biasFactor float64) (*archive.Archive, error) {
	dir, err := os.MkdirTemp("", "yardstick")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	link := func(path, name string) error {
		target, err := filepath.Abs(path)
		return errors.Join(err, os.Symlink(target, filepath.Join(dir, name)))
	}
	entries, err := os.ReadDir(forecasts)
	for _, e := range entries {
		if !strings.Contains(e.Name(), "truth.") {
			err = errors.Join(err, link(filepath.Join(forecasts, e.Name()), e.Name()))
		}
	}
	if err := errors.Join(err, link(truth, filepath.Base(truth))); err != nil {
		return nil, err
	}
	a, err := archive.Open(ctx, dir)
	if err != nil || biasFactor == 1 {
		return a, err
	}
	var lines bytes.Buffer
	for _, o := range withBias(a, biasFactor) {
		err = errors.Join(err, json.NewEncoder(&lines).Encode(o))
	}
	err = errors.Join(err, os.Remove(filepath.Join(dir, filepath.Base(truth))), os.WriteFile(filepath.Join(dir, "changed-truth.jsonl"), lines.Bytes(), 0o600))
	if err != nil {
		return nil, err
	}
	return archive.Open(ctx, dir)
}

// withBias returns the archive's observations with their mean bias against the
// latest forecast multiplied by a factor. Wind is scaled, and the rest shifted.
func withBias(a *archive.Archive, factor float64) []forecast.Observation {
	observations := a.Observations()
	for _, m := range []rule.Metric{rule.WindSpeed, rule.Temperature, rule.Humidity} {
		var expected, measured, count float64
		for _, o := range observations {
			if i := a.Latest(o.Hour.Start); i >= 0 {
				want, wasForecast := rule.NewSeries(a.At(i).Hours, rule.Place{}).Value(m, o.Hour.Start)
				if got, wasMeasured := o.Hour.Value(m); wasForecast && wasMeasured {
					expected, measured, count = expected+want, measured+got, count+1
				}
			}
		}
		shift := (factor - 1) * (measured - expected) / count
		for i := range observations {
			h := &observations[i].Hour
			switch v, ok := h.Value(m); {
			case ok && m == rule.WindSpeed:
				h.Set(m, v*(1+shift*count/measured))
			case ok:
				h.Set(m, max(m.Info().Min, min(v+shift, m.Info().Max)))
			}
		}
	}
	return observations
}
